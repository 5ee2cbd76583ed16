"""The success heatmap and a target's tissue profile."""

import numpy as np
import plotly.graph_objects as go

from tsf_core.omics.heatmap import Heatmap
from tsf_core.omics.labels import FAILURE, SUCCESS, UNLABELLED
from tsf_core.omics.logistic import success_share
from tsf_core.omics.profile import Profile
from tsf_core.plots.theme import BAD, BLUE, GOOD, GREY, literal, literals, styled

SCORE_AXIS = "Balanced score (0.5 is a typical phase III target)"
OUTCOME_COLOURS = {SUCCESS: GOOD, FAILURE: BAD, UNLABELLED: GREY}
# Lighter than the markers, which must stand out on it. The plot is white in either theme.
_BACKGROUND = [[0, "#E8834A"], [0.5, "#E8E6E1"], [1, "#4FA3D6"]]
_VEIL = [[0, "rgba(255, 255, 255, 0.8)"], [1, "rgba(255, 255, 255, 0)"]]
_TICKS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])


def heatmap_figure(
    heatmap: Heatmap, profile: Profile | None = None, height: int = 460
) -> go.Figure:
    """Each point's `customdata` is its target. Both scales stand side by side wherever one does."""
    rate, grid = heatmap.success_rate, {"x": heatmap.means, "y": heatmap.sds, "zsmooth": "best"}
    ticks = [
        f"{tick:.1f} ({share:.0%})"
        for tick, share in zip(_TICKS, success_share(_TICKS, rate), strict=True)
    ]
    figure = go.Figure()
    figure.add_heatmap(
        **grid,
        z=heatmap.scores,
        zmin=0,
        zmax=1,
        colorscale=_BACKGROUND,
        customdata=success_share(heatmap.scores, rate),
        hovertemplate="Balanced score %{z:.2f}<br>Share that succeed %{customdata:.0%}"
        "<extra></extra>",
        colorbar={
            "title": {
                "text": "Balanced score (share of such targets that succeed)",
                "side": "right",
                "font_size": 12,
            },
            "tickvals": _TICKS,
            "ticktext": ticks,
            "tickfont_size": 12,
            "thickness": 12,
            "xpad": 0,
            "outlinewidth": 0,
        },
    )
    figure.add_heatmap(
        **grid,
        z=heatmap.support,
        zmin=0,
        zmax=1,
        colorscale=_VEIL,
        showscale=False,
        hoverinfo="skip",
    )
    for succeeded, outcome, symbol in [(True, SUCCESS, "circle"), (False, FAILURE, "x")]:
        points = heatmap.points[heatmap.points["succeeded"] == succeeded]
        figure.add_scatter(
            x=points["mean"],
            y=points["sd"],
            name=f"{outcome} ({len(points)})",
            mode="markers",
            marker={
                "symbol": symbol,
                "color": OUTCOME_COLOURS[outcome],
                "size": 7 if succeeded else 9,
                "line": {"color": "white", "width": 0.5},
            },
            unselected_marker_opacity=1,
            text=literals(points["symbol"]),
            customdata=points.index.tolist(),
            hovertemplate=f"<b>%{{text}}</b> {outcome.lower()}<br>"
            "mean %{x:.2f}, SD %{y:.2f}<extra></extra>",
        )
    if profile:
        _mark(figure, profile)
    axis = {"showgrid": False, "zeroline": False}
    return styled(
        figure,
        height,
        plot_bgcolor="white",
        xaxis={
            "title": "Mean expression across tissues (z-score)",
            "range": _span(heatmap.means),
            **axis,
        },
        yaxis={"title": "SD across tissues", "range": _span(heatmap.sds), **axis},
    )


def tissue_figure(profile: Profile, height: int = 320) -> go.Figure:
    """Unlogged expression in each tissue, highest first."""
    bars = go.Bar(
        x=literals(profile.tissues.index),
        y=profile.tissues.to_numpy(),
        marker_color=BLUE,
        hovertemplate="%{x}: %{y:,.3~r}<extra></extra>",
    )
    figure = styled(
        go.Figure(bars),
        height,
        yaxis={
            "title": f"Level in {literal(profile.atlas)}",
            "rangemode": "tozero",
        },
    )
    return figure.update_xaxes(type="category", tickangle=-70, tickfont_size=11, dtick=1)


def _span(centres: np.ndarray) -> list[float]:
    margin = 1.5 * (centres[1] - centres[0])
    return [centres[0] - margin, centres[-1] + margin]


def _mark(figure: go.Figure, profile: Profile) -> None:
    figure.add_scatter(
        x=[profile.mean],
        y=[profile.sd],
        mode="markers",
        marker={"symbol": "circle-open", "size": 18, "color": "black", "line_width": 3},
        unselected_marker_opacity=1,
        cliponaxis=False,
        showlegend=False,
        hoverinfo="skip",
    )
    figure.add_annotation(
        x=profile.mean,
        y=profile.sd,
        text=f"<b>{literal(profile.symbol)}</b>",
        showarrow=False,
        yshift=24,
        font_color="black",
        bgcolor="rgba(255, 255, 255, 0.85)",
    )
