"""Lookup before a pair is named. It loads what the first answer needs while that is typed."""

from functools import lru_cache

import streamlit as st

from tsf_core.models.interface import Model
from tsf_core.plots.forecast import rates_by_phase
from tsf_core.review.hypothesis import Hypothesis
from tsf_core.review.status import busiest_trials
from tsf_core.review.summary import summary
from tsf_core.sources.tables import NON_CANCER, PAIR
from tsf_core.store.dataset import Dataset
from tsf_core.ui.display import chart
from tsf_core.ui.forecast_panel import prepared
from tsf_core.ui.links import link, pair_state
from tsf_core.ui.text import plain
from tsf_core.validation.base_rates import base_rates


def start_panel(dataset: Dataset, model: Model) -> None:
    st.title("How likely is this target to reach the market?", anchor=False)
    examples, rates = busiest_trials(dataset), base_rates(dataset, NON_CANCER)
    ways_in, averages = st.columns(2, gap="medium")
    with ways_in:
        st.markdown("Type a target and an indication above, or start from a pair now in trials.")
        for row in examples.itertuples():
            title = plain(f"{row.symbol} in {row.disease}")
            link(dataset, "lookup", title, **pair_state(dataset, row.target, row.indication))
    with averages:  # a chart here also has the browser load Plotly ahead of the first answer
        st.markdown("**The average non-cancer programme**")
        chart(dataset, rates_by_phase(rates.rates), "Base rates by phase")
        st.caption(f"Base rates: {plain(rates.basis)}.")
    for row in examples.head(1).itertuples():
        _rehearse(Hypothesis(dataset, row.target, row.indication, model))


def _rehearse(example: Hypothesis) -> None:
    """Answer an example unseen, which indexes the names and fits or restores the models."""
    for axis in PAIR:
        example.dataset.names(axis)
    if not example.engine.obstacle() and prepared(example.engine, example.pair):
        for each in (example, example.second_opinion):
            if each.engine.is_ready(each.pair):
                _answer_once(each)


_answer_once = lru_cache(maxsize=8)(summary)  # this page runs again for each name typed
