"""Figures that compare models. A model keeps its colour and marker throughout."""

from collections.abc import Iterator, Mapping
from math import ceil
from textwrap import wrap
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from tsf_core.models.catalogue import LABELS
from tsf_core.plots.theme import (
    BLUE,
    DOTTED,
    GREY,
    ORANGE,
    PALETTE,
    SYMBOLS,
    error_bars,
    literals,
    styled,
)
from tsf_core.validation.splits import SCHEMES

METRIC_NAMES = {"auroc": "AUROC", "auprc": "AUPRC"}
_DASHES = ["solid", "solid", "dash", "dot"]


def _look(model: str) -> dict[str, Any]:
    place = list(LABELS).index(model)
    return {"color": PALETTE[place % len(PALETTE)], "symbol": SYMBOLS[place % len(SYMBOLS)]}


def models_by_scheme(summary: pd.DataFrame, published: pd.DataFrame) -> go.Figure:
    """The paper's Figure 2, with its own published figures as open markers."""
    schemes = list(summary["scheme"].unique())
    titles = [SCHEMES[scheme] for scheme in schemes]
    figure = make_subplots(
        2, len(schemes), shared_yaxes=True, column_titles=titles, vertical_spacing=0.16
    )
    series = [
        (summary, "Here: mean and SD over folds", {"color": BLUE}),
        (published, "Yao 2019, on other data", {"color": ORANGE, "symbol": "diamond-open"}),
    ]
    for row, (metric, name) in enumerate(METRIC_NAMES.items(), start=1):
        for column, scheme in enumerate(schemes, start=1):
            for table, legend, marker in series:
                rows = table[table["scheme"] == scheme]
                figure.add_scatter(
                    x=rows[metric],
                    y=rows["model"].map(LABELS),
                    error_x={"array": rows[f"{metric}_sd"], "width": 0, "thickness": 1.5},
                    mode="markers",
                    marker={"size": 10, **marker},
                    name=legend,
                    legendgroup=legend,
                    showlegend=row == column == 1,
                    hovertemplate="%{y}: %{x:.3f}<extra></extra>",
                    row=row,
                    col=column,
                )
        bounds = [0.4, 1] if metric == "auroc" else [0.1, 1]
        figure.update_xaxes(title=name, title_standoff=4, range=bounds, showgrid=True, row=row)
    figure.update_yaxes(autorange="reversed", dtick=1)
    return styled(figure, 500, legend_y=1.06)


def groups(by_fold: pd.DataFrame) -> go.Figure:
    """The paper's Figure 3: a panel for each held-out group, with its share of the outcomes."""
    sizes = by_fold.groupby("fold", sort=False)[["n", "launched"]].first()
    across = 5 if len(sizes) > 8 else 4
    titles = [f"{_wrapped(fold)} | {n / sizes['n'].sum():.0%}" for fold, n in sizes["n"].items()]
    down = ceil(len(sizes) / across)
    figure = make_subplots(
        down,
        across,
        "all",
        "all",
        subplot_titles=titles,
        x_title="AUROC",
        y_title="AUPRC",
        horizontal_spacing=0.02,
        vertical_spacing=0.28 / down,
    )
    for place, (_, rows) in enumerate(by_fold.groupby("fold", sort=False), start=1):
        panel = {"xaxis": f"x{place}", "yaxis": f"y{place}"}
        figure.add_traces([trace | panel for trace in _group_traces(rows, legend=place == 1)])
    figure.update_xaxes(range=[0.25, 1.02]).update_yaxes(range=[0, 1.02])
    figure.update_annotations(font_size=13)
    return styled(figure, 120 + 200 * down, legend_y=1 + 0.22 / down, margin={"l": 60, "b": 55})


def _group_traces(rows: pd.DataFrame, *, legend: bool) -> Iterator[dict[str, Any]]:
    """Plain lists and dictionaries, which Plotly checks in a third of the time."""
    for row in rows.to_dict("records"):
        trace = {"mode": "markers", "marker": {"size": 9, **_look(row["model"])}}
        for axis, metric in zip("xy", METRIC_NAMES, strict=True):
            centre, low, high = ([row[metric + end]] for end in ("", "_low", "_high"))
            trace |= {axis: centre, f"error_{axis}": error_bars(centre, low, high)}
        name = LABELS[row["model"]]
        yield trace | {"name": name, "legendgroup": name, "showlegend": legend}
    chance = row["launched"] / row["n"]
    lines = {"x": [0.5, 0.5, None, 0, 1], "y": [0, 1, None, chance, chance]}
    yield {**lines, "mode": "lines", "line": DOTTED, "showlegend": False, "hoverinfo": "skip"}


def _wrapped(name: str) -> str:
    return "<br>".join(literals(wrap(name, 28)))


def roc_and_pr(curves: Mapping[str, pd.DataFrame]) -> go.Figure:
    figure = make_subplots(1, 2, subplot_titles=["ROC", "Precision-recall"], horizontal_spacing=0.1)
    for model, curve in curves.items():
        dash = _DASHES[list(LABELS).index(model) % len(_DASHES)]
        line = {"color": _look(model)["color"], "dash": dash}
        shared = {"mode": "lines", "name": LABELS[model], "legendgroup": model}
        roc = {"x": [0, *curve["false_positive_rate"]], "y": [0, *curve["recall"]]}
        figure.add_scatter(**roc, line=line, **shared, row=1, col=1)
        pr = {"x": [0, *curve["recall"]], "y": [curve["precision"].iloc[0], *curve["precision"]]}
        figure.add_scatter(
            **pr, line={**line, "shape": "vh"}, showlegend=False, **shared, row=1, col=2
        )
        chance = curve["precision"].iloc[-1]
    for column, y in enumerate([[0, 1], [chance, chance]], start=1):
        figure.add_scatter(
            x=[0, 1],
            y=y,
            mode="lines",
            line=DOTTED,
            name="Chance",
            showlegend=column == 1,
            row=1,
            col=column,
        )
    figure.update_xaxes(range=[0, 1]).update_yaxes(range=[0, 1.02])
    return styled(
        figure,
        420,
        legend={"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"},
        xaxis_title="Share of failures flagged",
        yaxis_title="Share of launches found",
        xaxis2_title="Share of launches found (recall)",
        yaxis2_title="Share of flagged that launched (precision)",
    )


def intervals(rows: pd.DataFrame, title: str, chance: float) -> go.Figure:
    """Each `label`'s `auroc` with its interval; plain rules (`is_rule`) in grey."""
    figure = go.Figure()
    for is_rule, part in rows.groupby("is_rule"):
        figure.add_scatter(
            x=part["auroc"],
            y=part["label"],
            error_x=error_bars(part["auroc"], part["auroc_low"], part["auroc_high"]),
            mode="markers",
            marker={"size": 10, "color": GREY if is_rule else BLUE, "symbol": SYMBOLS[is_rule]},
            hovertemplate="%{y}: %{x:.3f}<extra></extra>",
        )
    figure.add_vline(chance, line=DOTTED)
    axis = {"autorange": "reversed", "dtick": 1}
    return styled(
        figure,
        70 + 24 * len(rows),
        showlegend=False,
        margin={"t": 0},
        xaxis_title=title,
        yaxis=axis,
    )


def reliability(table: pd.DataFrame) -> go.Figure:
    top = min(1, 1.05 * max(table["high"].max(), table["forecast"].max()))
    figure = go.Figure(
        go.Scatter(x=[0, top], y=[0, top], mode="lines", line=DOTTED, name="Perfect")
    )
    figure.add_scatter(
        x=table["forecast"],
        y=table["observed"],
        error_y=error_bars(table["observed"], table["low"], table["high"]),
        mode="markers",
        marker={"size": 9, "color": BLUE},
        name="A tenth of the pairs, with 95% interval",
    )
    return styled(
        figure,
        xaxis={"title": "Forecast chance of launch", "tickformat": ".0%"},
        yaxis={"title": "Share that launched", "tickformat": ".0%"},
    )


def factor_sweep(summary: pd.DataFrame, default: int) -> go.Figure:
    figure = go.Figure()
    for (metric, name), symbol in zip(METRIC_NAMES.items(), SYMBOLS, strict=False):
        figure.add_scatter(
            x=summary["model"].astype(int),
            y=summary[metric],
            error_y={"array": summary[f"{metric}_sd"], "width": 0},
            marker={"size": 9, "symbol": symbol},
            name=name,
        )
    figure.add_vline(default, line=DOTTED, annotation_text=" default")
    return styled(figure, xaxis_title="Factors", yaxis_title="Mean and SD over random folds")
