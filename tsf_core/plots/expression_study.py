"""The panels of Rouillard et al.'s Figure 3, and the scores of a few targets."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsf_core.omics.labels import FAILURE, SUCCESS, UNLABELLED
from tsf_core.omics.pairs import BINS, Pairs
from tsf_core.plots.expression import OUTCOME_COLOURS, SCORE_AXIS
from tsf_core.plots.theme import BAD, BLUE, DOTTED, FAINT, GOOD, SKY, literals, styled, translucent

_UNIT = {"range": [0, 1.01]}
_DASHES = {SUCCESS: "solid", FAILURE: "dash", UNLABELLED: "dot"}
_HEIGHT = 320


def roc_figure(band: pd.DataFrame) -> go.Figure:
    return _band_figure(band, GOOD, [0, 1], "Failures called successes", "Successes found")


def precision_figure(band: pd.DataFrame, success_rate: float, *, of_success: bool) -> go.Figure:
    if of_success:
        titles = "Successes found", "Called successes that succeeded"
        return _band_figure(band, GOOD, [success_rate] * 2, *titles)
    titles = "Failures found", "Called failures that failed"
    return _band_figure(band, BAD, [1 - success_rate] * 2, *titles)


def density_figure(densities: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    for outcome, dash in _DASHES.items():
        if outcome in densities:
            line = {"color": OUTCOME_COLOURS[outcome], "dash": dash}
            figure.add_scatter(x=densities.index, y=densities[outcome], name=outcome, line=line)
    return styled(figure, _HEIGHT, xaxis={"title": SCORE_AXIS, **_UNIT}, yaxis_title="Density")


def consistency_figure(pairs: Pairs) -> go.Figure:
    """Bins of A's and B's scores, coloured by the highest level at which B is ahead."""
    centres = (np.arange(BINS) + 0.5) / BINS
    bounds = [0, *(level / 100 for level in pairs.levels), np.inf]
    names = [f"Under {pairs.levels[0]}%", *(f"{level}% or more" for level in pairs.levels)]
    figure = go.Figure()
    for name, colour, low, high in zip(names, (FAINT, SKY, BLUE), bounds, bounds[1:], strict=False):
        inside = (pairs.consistency >= low) & (pairs.consistency < high)
        figure.add_heatmap(
            x=centres,
            y=centres,
            z=np.where(inside, pairs.consistency, np.nan),
            colorscale=[[0, colour], [1, colour]],
            showscale=False,
            hoverongaps=False,
            hovertemplate="A %{x:.2f}, B %{y:.2f}: B is ahead in %{z:.1%}<extra></extra>",
        )
        swatch = {"symbol": "square", "size": 12, "color": colour}
        figure.add_scatter(x=[None], y=[None], name=name, mode="markers", marker=swatch)
    return styled(
        figure,
        400,
        legend_title_text="B is ahead in",
        xaxis={"title": "Median balanced score of target A", **_UNIT},
        yaxis={"title": "Median balanced score of target B", **_UNIT},
    )


def ranges_figure(ranges: pd.DataFrame) -> go.Figure:
    """Each target's median score and its range over repeats, the highest on top."""
    ranges = ranges.sort_values("median")
    figure = go.Figure()
    for outcome, symbol in zip(OUTCOME_COLOURS, ("circle", "x", "diamond"), strict=True):
        rows = ranges[ranges["outcome"] == outcome]
        figure.add_scatter(
            x=rows["median"],
            y=literals(rows["symbol"]),
            name=outcome,
            mode="markers",
            marker={"color": OUTCOME_COLOURS[outcome], "size": 11, "symbol": symbol},
            error_x={
                "array": rows["high"] - rows["median"],
                "arrayminus": rows["median"] - rows["low"],
            },
            hovertemplate="%{y}: %{x:.2f}<extra></extra>",
            showlegend=True,
        )
    figure.add_vline(0.5, line=DOTTED)
    order = {"type": "category", "categoryarray": literals(ranges["symbol"])}
    return styled(figure, 140 + 30 * len(ranges), xaxis={"title": SCORE_AXIS, **_UNIT}, yaxis=order)


def _band_figure(
    band: pd.DataFrame, colour: str, chance: list[float], across: str, up: str
) -> go.Figure:
    figure, edge = go.Figure(), {"mode": "lines", "line_width": 0, "hoverinfo": "skip"}
    figure.add_scatter(x=band["x"], y=band["low"], showlegend=False, **edge)
    shade = {"fill": "tonexty", "fillcolor": translucent(colour, 0.22)}
    figure.add_scatter(x=band["x"], y=band["high"], name="95% of repeats", **shade, **edge)
    figure.add_scatter(x=band["x"], y=band["median"], name="Median", line_color=colour)
    figure.add_scatter(x=[0, 1], y=chance, name="Chance", mode="lines", line=DOTTED)
    shares = {"tickformat": ".0%", **_UNIT}
    return styled(figure, _HEIGHT, xaxis={"title": across, **shares}, yaxis={"title": up, **shares})
