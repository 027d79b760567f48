import shutil

import pytest
from playwright.sync_api import sync_playwright

import martensia
from martensia.workspace import Workspace

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
def test_a_page_draws_offline_and_answers_the_mouse(tmp_path):
    found = martensia.scan(
        "Ni=50 Zr=0:20:5 Ti=bal", "Af", track=False, workspace=Workspace(tmp_path)
    )
    requests, errors = [], []
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)
        page = browser.new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(found.page.as_uri())
        plot = page.locator(".js-plotly-plot").first
        plot.locator(".scatterlayer .trace").first.wait_for(state="attached")
        ticks = plot.locator(".xtick").all_text_contents()

        plot.scroll_into_view_if_needed()
        area = plot.locator(".nsewdrag").bounding_box()
        middle = area["y"] + area["height"] / 2
        page.mouse.move(area["x"] + 0.1 * area["width"], middle)
        page.mouse.down()
        page.mouse.move(area["x"] + 0.3 * area["width"], middle, steps=5)
        page.mouse.up()
        page.wait_for_function("plot => plot.layout.xaxis.range[1] < 10", arg=plot.element_handle())

    assert "20" in ticks
    assert requests == [found.page.as_uri()]
    assert not errors
