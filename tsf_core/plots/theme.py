"""One look for every figure, readable on light and dark backgrounds and by the colour-blind."""

import html
from collections.abc import Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go

# Okabe and Ito's palette, extended with Paul Tol's muted colours.
BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#8A8F98",
)
PALETTE = [BLUE, ORANGE, GREEN, PINK, SKY, RED, "#7A68C9", "#999933", "#A6506E", GREY]
SYMBOLS = ["circle", "diamond", "square", "triangle-up"]
FAINT = "rgba(138, 143, 152, 0.25)"
GOOD, BAD = BLUE, RED
DIVERGING = [[0, BAD], [0.5, "#E8E6E1"], [1, GOOD]]
DOTTED = {"color": GREY, "dash": "dot", "width": 1.5}


def literal(text: object) -> str:
    """Plotly renders links and tags in any label, so pass all names from the data through here."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def literals(texts: Iterable[object]) -> list[str]:
    return [literal(text) for text in texts]


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity})"


def styled(figure: go.Figure, height: int = 380, **layout: Any) -> go.Figure:
    """Apply the house style, then `layout`. Text and background colours follow the page's theme."""
    figure.update_layout(
        height=height,
        colorway=PALETTE,
        font_size=14,
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "title": None},
    )
    for update in (figure.update_xaxes, figure.update_yaxes):
        update(automargin=True, tickfont_size=13)
    return figure.update_layout(**layout)


def error_bars(centre: Any, low: Any, high: Any) -> dict[str, Any]:
    above, below = np.subtract(high, centre).tolist(), np.subtract(centre, low).tolist()
    return {"array": above, "arrayminus": below, "thickness": 1.5, "width": 0}
