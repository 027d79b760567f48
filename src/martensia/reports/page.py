"""One self-contained HTML page. Every string given to it is shown as text, never as markup."""

import base64
import html
import io
import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from numbers import Real
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from PIL import Image
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from martensia import __version__
from martensia.digests import digest
from martensia.files import write_text

_LONGEST_NAME = 60
_MARKER = {"size": 12, "color": "black"}


@dataclass(frozen=True, eq=False)
class Picture:
    """`pixels` are bytes of shape (height, width, 3)."""

    pixels: np.ndarray
    caption: str = ""

    @property
    def uri(self) -> str:
        return self.encoded("png")

    def encoded(self, kind: str) -> str:
        Image.fromarray(self.pixels).save(image := io.BytesIO(), kind)
        return f"data:image/{kind};base64," + base64.b64encode(image.getvalue()).decode()


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture of an animation, and its point on the curve beside it."""

    picture: Picture
    x: float
    y: float


class Page:
    """Blocks appear in the order in which they are added."""

    def __init__(self, title: str, subtitle: str = "", *, synthetic: bool = False) -> None:
        self.title = title + " (synthetic data)" * synthetic
        self.subtitle, self.synthetic = subtitle, synthetic
        self._blocks: list[dict[str, Any]] = []

    def heading(self, text: str) -> None:
        self._add("heading", text=text)

    def text(self, text: str) -> None:
        self._add("text", text=text)

    def warning(self, text: str) -> None:
        self._add("warning", text=text)

    def highlights(self, *cards: tuple[str, str]) -> None:
        """Each card is a value in large type, and what it means."""
        self._add("highlights", cards=cards)

    def table(
        self,
        frame: pd.DataFrame,
        caption: str = "",
        *,
        number_format: str = ".4g",
        folded: bool = False,
    ) -> None:
        """The index is left out. A `folded` table opens with a click on its caption."""
        rows = [[cell(value, number_format) for value in row] for row in frame.to_numpy(object)]
        numeric = [
            all(re.match(r"[-+−]?\d|–$", row[column]) for row in rows)
            for column in range(frame.shape[1])
        ]
        header = list(frame.columns)
        self._add(
            "table", header=header, rows=rows, numeric=numeric, caption=caption, folded=folded
        )

    def figures(self, *figures: go.Figure, caption: str = "", columns: int = 1) -> None:
        """Only `hovertemplate` may hold markup, so users' text belongs in `text` or `name`."""
        self._add("figures", specs=list(map(_spec, figures)), caption=caption, columns=columns)

    def pictures(self, rows: Mapping[str, Sequence[Picture]], caption: str = "") -> None:
        """A grid with a label on each row."""
        self._add("pictures", rows=rows, caption=caption)

    def animation(self, frames: Sequence[Frame], figure: go.Figure, caption: str = "") -> None:
        """A player, with a marker that follows the frames across `figure`."""
        marked = go.Figure(figure).add_scatter(
            x=[frames[0].x], y=[frames[0].y], mode="markers", marker=_MARKER, showlegend=False
        )
        # Lossy WebP takes a fraction of the space of PNG.
        reel = [[it.picture.encoded("webp"), it.picture.caption, it.x, it.y] for it in frames]
        self._add("animation", reel=json.dumps(reel), specs=[_spec(marked)], caption=caption)

    def render(self) -> str:
        source = files(__package__).joinpath("page.html.jinja").read_text("utf-8")
        template = jinja2.Template(
            source, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
        )
        has_figures = any("specs" in block for block in self._blocks)
        plotly = get_plotlyjs() if has_figures else ""
        return template.render(page=self, blocks=self._blocks, plotly=plotly, version=__version__)

    def write(self, path: Path) -> Path:
        write_text(path, self.render())
        return path

    def _add(self, kind: str, **content: Any) -> None:
        self._blocks.append({"kind": kind} | content)


def cell(value: Any, number_format: str = ".4g") -> str:
    """A value as a table shows it."""
    if value is None or (isinstance(value, Real) and math.isnan(value)):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return format(value, number_format).replace("-", "−").removesuffix(".")
    return str(value)


def file_name(kind: str, subject: str) -> str:
    """A name that is safe on any file system. Subjects that lose characters stay apart."""
    safe = re.sub(r"[^A-Za-z0-9.]+", "-", subject)[:_LONGEST_NAME].strip("-.")
    suffix = "" if safe == subject else digest(subject)[:8]
    return "-".join(filter(None, [kind, safe, suffix])) + ".html"


def _spec(figure: go.Figure) -> str:
    return to_json_plotly(_as_text(figure.to_plotly_json()))


def _as_text(node: Any) -> Any:
    """Plotly reads tags and links in its labels, so every string in a figure is escaped."""
    if isinstance(node, str):
        return html.escape(node, quote=False).replace("\n", "<br>")
    if isinstance(node, dict):
        return {k: v if k == "hovertemplate" else _as_text(v) for k, v in node.items()}
    if isinstance(node, np.ndarray) and node.dtype.kind in "OU":
        return _as_text(node.tolist())
    if isinstance(node, list | tuple):
        return [_as_text(each) for each in node]
    return node
