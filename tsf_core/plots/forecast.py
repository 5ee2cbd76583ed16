"""Figures of one forecast, and of the base rates that it starts from."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from tsf_core.plots.theme import BAD, GOOD, GREY, literals, styled
from tsf_core.review.wording import percent
from tsf_core.sources.tables import PHASE_NAMES, PHASES


def rates_by_phase(rates: Sequence[float]) -> go.Figure:
    bars = go.Bar(
        orientation="h",
        y=[f"From {PHASE_NAMES[phase]}" for phase in PHASES],
        x=rates,
        text=[percent(rate) for rate in rates],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
        marker_color=GREY,
    )
    return styled(
        go.Figure(bars),
        height=200,
        margin={"t": 0, "r": 30},
        yaxis_autorange="reversed",
        xaxis={"title": "Chance of launch", "range": [0, 1], "tickformat": ".0%"},
    )


def waterfall(parts: pd.Series, phase: str) -> go.Figure:
    """From the base rate to the forecast, one part at a time."""
    points = 100 * parts
    steps = [f"{step:+.1f}".replace("-", "−") for step in points.iloc[1:]]
    figure = go.Figure(
        go.Waterfall(
            orientation="h",
            y=[*literals(parts.index), "Forecast"],
            x=[*points, 0],
            measure=["absolute", *["relative"] * len(steps), "total"],
            text=[f"{points.iloc[0]:.1f}%", *steps, f"{points.sum():.1f}%"],
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
            increasing_marker_color=GOOD,
            decreasing_marker_color=BAD,
            totals_marker_color=GREY,
            connector_line={"color": GREY, "width": 1},
        )
    )
    return styled(
        figure,
        height=max(270, 90 + 26 * len(parts)),
        margin={"t": 0},
        yaxis={"autorange": "reversed", "type": "category"},
        xaxis={
            "title": f"Chance of launch from {phase} (%)",
            "range": [0, 1.18 * points.cumsum().max()],
        },
    )
