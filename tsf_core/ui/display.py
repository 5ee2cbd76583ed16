"""Tables and charts, the same way on every page."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from tsf_core.sources.tables import PAIR
from tsf_core.store.dataset import Dataset
from tsf_core.store.export import file_name, to_csv
from tsf_core.ui.links import go_to, pair_state
from tsf_core.ui.shortlist_desk import add_pair, listed


def number(label: str, digits: int = 2, help: str | None = None) -> Any:
    return st.column_config.NumberColumn(label, format=f"%.{digits}f", help=help)


def percent(label: str, help: str | None = None) -> Any:
    return st.column_config.NumberColumn(label, format="percent", step=0.001, help=help)


def _is_percent(setting: object) -> bool:
    return isinstance(setting, dict) and setting.get("type_config", {}).get("format") == "percent"


def p_value(label: str, help: str | None = None) -> Any:
    return st.column_config.NumberColumn(label, format="%.2g", help=help)


def table(
    dataset: Dataset,
    rows: pd.DataFrame,
    title: str,
    columns: Mapping[str, Any] | None = None,
    *,
    height: Any = "auto",
) -> None:
    """A table with a CSV download. `title` names the file, and is unique on its page.

    `columns` picks columns and gives each a label or a column configuration. Rows with integer
    `target` and `indication` keys get buttons that open their lookup and shortlist them.
    """
    shown = rows[list(columns)] if columns else rows
    config = dict(columns or {})
    actions: dict[str, Any] = {}
    if all(key in rows and pd.api.types.is_integer_dtype(rows[key]) for key in PAIR):
        added = pd.MultiIndex.from_frame(rows[PAIR]).isin(listed(dataset))
        actions = {"_open": "Open", "_add": np.where(added, "Added", "Add")}
        for name, act in zip(actions, (_open_pair, add_pair), strict=True):
            key = f"row{name}-{title}"
            config[name] = st.column_config.ButtonColumn(
                "",
                width=64,
                type="tertiary",
                key=key,
                on_click=_act,
                args=(act, dataset, rows, key),
            )
    # The grid cuts a percentage short where it should round it.
    shares = [name for name, setting in config.items() if _is_percent(setting)]
    st.dataframe(
        shown.round(dict.fromkeys(shares, 3)).assign(**actions),
        column_config=config,
        column_order=[*actions, *shown.columns],
        hide_index=True,
        height=height,
        placeholder="–",
        alt=title,
    )
    download(dataset, shown, title)


def download(dataset: Dataset, rows: pd.DataFrame, title: str, label: str = "CSV") -> None:
    st.download_button(
        label,
        lambda: to_csv(dataset, rows).encode("utf-8-sig"),  # Excel needs the mark to see UTF-8
        file_name(dataset, title, "csv"),
        "text/csv",
        key=f"csv-{title}",
        type="tertiary",
        icon=":material/download:",
        on_click="ignore",
    )


def _act(act: Callable[..., None], dataset: Dataset, rows: pd.DataFrame, key: str) -> None:
    act(dataset, *rows[PAIR].iloc[st.session_state[key].row])


def _open_pair(dataset: Dataset, target: int, indication: int) -> None:
    go_to(dataset, "lookup", **pair_state(dataset, target, indication))


def chart(dataset: Dataset, figure: go.Figure, description: str, **options: Any) -> Any:
    """A figure. `description` is read out in its place, and names its image when saved."""
    if dataset.simulated:
        corner = {"x": 1, "y": 1, "xref": "paper", "yref": "paper"}
        figure.add_annotation(text="simulated", showarrow=False, opacity=0.5, **corner)
    tools = ["pan2d", "lasso2d"] if "on_select" in options else []
    config = {
        "displaylogo": False,
        "displayModeBar": True if tools else "hover",
        "modeBarButtons": [[*tools, "zoom2d", "resetScale2d", "toImage"]],
        "toImageButtonOptions": {"filename": file_name(dataset, description, "png")[:-4]},
    }
    options.setdefault("key", f"chart-{description}")
    return st.plotly_chart(figure, config=config, alt=description, **options)


def clicked(event: Any) -> list[int]:
    """The `customdata` of the points selected in a chart."""
    return [point["customdata"] for point in event.selection.points if "customdata" in point]


def open_clicked(dataset: Dataset, pairs: pd.DataFrame, event: Any) -> None:
    """Go to the lookup of a chart's clicked point, whose `customdata` is its label in `pairs`."""
    if len(labels := clicked(event)) == 1:
        go_to(dataset, "lookup", **pair_state(dataset, *pairs.loc[labels[0], PAIR]))
