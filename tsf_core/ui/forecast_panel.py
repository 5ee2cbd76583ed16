"""The top of Lookup: the answer, and the reasons for it."""

from functools import partial

import pandas as pd
import streamlit as st

from tsf_core.models.catalogue import label
from tsf_core.plots.forecast import waterfall
from tsf_core.review import wording
from tsf_core.review.explanation import Explanation
from tsf_core.review.forecaster import Forecaster
from tsf_core.review.hypothesis import Hypothesis
from tsf_core.review.scale import INTERVAL
from tsf_core.sources.tables import LAUNCHED, PHASE_NAMES
from tsf_core.store.dataset import Dataset
from tsf_core.ui import jobs
from tsf_core.ui.display import chart
from tsf_core.ui.links import link, pair_state
from tsf_core.ui.text import plain


def prepared(engine: Forecaster, pairs: pd.DataFrame | None = None) -> bool:
    """Whether the model is fitted and calibrated; until then, the progress of that is shown."""
    return jobs.ready(
        ("forecast", engine.subject.id),
        engine.is_ready(pairs),
        partial(engine.prepare, pairs),
        f"Fit and calibrate {plain(label(engine.subject.model))}, once",
        automatic=True,
    )


def status_panel(hypothesis: Hypothesis) -> None:
    """A known outcome outranks any forecast, so it is the first and loudest thing."""
    if not hypothesis.settled:
        st.markdown(f":material/clinical_notes: {plain(hypothesis.status)}")
    elif hypothesis.facts["status"] == LAUNCHED:
        st.info(f"**{plain(hypothesis.status)}**", icon=":material/check_circle:")
    else:
        st.warning(f"**{plain(hypothesis.status)}**", icon=":material/cancel:")


def answer_panel(hypothesis: Hypothesis) -> None:
    row = hypothesis.forecast
    phase = PHASE_NAMES[row["phase"]]
    blind = ", forecast without that outcome" if hypothesis.settled else ""
    st.metric(
        f"Chance of launch from {phase}{blind}",
        f"{wording.percent(row['probability'])} :small[:gray[({wording.span(row)})]]",
    )
    odds = hypothesis.by_phase
    columns = {
        "Forecast": odds["probability"].map(wording.percent),
        f"{INTERVAL:.0%} interval": odds.apply(wording.span, axis=1),
        "Base rate": odds["base_rate"].map(wording.percent),
    }
    st.table(
        pd.DataFrame(columns).rename(index=lambda number: f"From {PHASE_NAMES[number]}"),
        border="horizontal",
        alt="The chance of launch from each phase",
    )
    for caution in hypothesis.cautions():
        st.markdown(f":orange[:material/info:] {caution}")


def second_opinion(hypothesis: Hypothesis) -> None:
    other = hypothesis.second_opinion
    if prepared(other.engine, other.pair):
        row = other.forecast
        st.markdown(
            f"{label(other.model)} model: **{wording.percent(row['probability'])}** "
            f"({wording.span(row)}) from {PHASE_NAMES[row['phase']]}."
        )


def reasons_panel(hypothesis: Hypothesis) -> None:
    if explanation := hypothesis.explanation:
        figure = waterfall(explanation.parts, PHASE_NAMES[hypothesis.facts["phase"]])
        chart(hypothesis.dataset, figure, "The parts of the forecast")
    else:
        st.caption("This model gives no reasons. The precedent model does.")


def precedents_panel(dataset: Dataset, explanation: Explanation) -> None:
    headings = {True: "Launches that weigh most", False: "Failures that weigh most"}
    for column, (launched, heading) in zip(st.columns(2), headings.items(), strict=True):
        rows = explanation.precedents[explanation.precedents["launched"] == launched]
        with column, st.container(gap="xsmall"):
            st.markdown(f"**{heading}**" if len(rows) else f"**{heading}**: none")
            for row in rows.itertuples():
                how = "" if launched else f" :gray[· {row.standing}]"
                title = plain(f"{row.symbol} in {row.disease}")
                link(
                    dataset,
                    "lookup",
                    title + how,
                    **pair_state(dataset, row.target, row.indication),
                )
