import html
import json
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import martensia
from martensia.reports.figures import parity
from martensia.reports.page import Page, Picture, cell, file_name

MARKUP = "../</script><img src=x onerror=alert(1)><a href='x'>Ni</a> & {{ 7 * 7 }}"
SMALL = martensia.CycleSettings(grid=16)
THETA = martensia.Theta(
    T0=400, H=40, a0=3.0, lambda1=0.93, lambda2=0.97, lambda3=1.1, product="B19'", K=150, G=40
)


class Parsed(HTMLParser):
    """A page as a browser would read it."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.lasttag not in ("script", "style"):
            self.text += data

    def values(self, *names):
        return [attrs[name] for _, attrs in self.tags for name in names if name in attrs]


def page_with(text):
    page = Page(text, text)
    for add in (page.heading, page.text, page.warning):
        add(text)
    page.highlights((text, text))
    page.table(pd.DataFrame({text: [text]}), text)
    page.table(pd.DataFrame({text: [text]}), text, folded=True)
    points = pd.DataFrame({"alloy": [text], "measured": [1.0], "predicted": [2.0]})
    page.figures(parity({text: points}, title=text), caption=text)
    page.pictures({text: [Picture(np.zeros((2, 2, 3), np.uint8), text)]}, text)
    return Parsed(page.render())


def test_markup_in_any_block_adds_no_element():
    assert [tag for tag, _ in page_with(MARKUP).tags] == [tag for tag, _ in page_with("Ni").tags]
    assert MARKUP in page_with(MARKUP).text


def test_markup_in_a_figure_reaches_plotly_escaped():
    figure = json.loads(page_with(MARKUP).values("data-figure")[0])
    points = figure["data"][0]
    for label in (points["name"], points["text"][0], figure["layout"]["title"]["text"]):
        assert "<" not in label
        assert html.unescape(label) == MARKUP


def test_a_page_needs_no_other_file():
    page = page_with("Ni")
    assert {address.split(":")[0] for address in page.values("src")} == {"data"}
    assert all(address.startswith(("#", "data:")) for address in page.values("href"))
    assert any(policy.startswith("default-src 'none'") for policy in page.values("content"))


def test_plotly_is_embedded_only_where_there_is_a_figure():
    page = Page("Ni")
    assert "<script" not in page.render()
    page.figures(parity({"": pd.DataFrame({"alloy": ["Ni"], "measured": 1, "predicted": 1})}))
    assert "plotly.js v" in page.render()


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (None, "–"),
        (np.nan, "–"),
        (np.True_, "yes"),
        (-1.5, "−1.50"),
        (116.2, "116"),
        (1234, "1234"),
    ],
)
def test_cells(value, shown):
    assert cell(value, "#.3g") == shown


def test_file_names_keep_different_alloys_apart():
    assert file_name("simulation", "Ni50.3Ti49.7") == "simulation-Ni50.3Ti49.7.html"
    names = {file_name("simulation", alloy) for alloy in ("Ni/Ti", "Ni Ti", "Ni-Ti", "Ni" * 200)}
    assert len(names) == 4
    assert all("/" not in name and len(name) < 100 for name in names)


def test_the_simulation_page_of_an_alloy_named_in_markup(tmp_path, capsys):
    theta = replace(
        THETA, alloy=MARKUP, sources={"H": {"median": True}, "domain": {"note": MARKUP}}
    )
    workspace = martensia.Workspace(tmp_path)
    simulation = martensia.simulate(theta, settings=SMALL, track=False, workspace=workspace)

    (path,) = tmp_path.rglob("*.html")
    assert path.parent == workspace.results()
    assert str(path) in capsys.readouterr().err
    page = Parsed(path.read_text("utf-8"))
    assert f"Outside the models' domain: {MARKUP}" in page.text
    assert not page.values("onerror")
    assert f"{simulation.temperatures['Ms']:.1f} Ksimulated Ms (training median for H)" in page.text
    assert "380.0–380.0420.0–420.0" in page.text  # T0 ∓ H/2 under the six crossings
    assert len(page.values("src")) in range(18, 31, 3)  # 3 rows of 3 to 5 stages on each branch
