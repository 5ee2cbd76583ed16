import streamlit as st

from tsf_core.models.fits import Subject
from tsf_core.plots.phases import scores_by_phase
from tsf_core.review.forecaster import forecaster
from tsf_core.review.trials import cutoff_sentence, promising
from tsf_core.sources.tables import PHASE_NAMES
from tsf_core.store.browse import among
from tsf_core.ui import frame
from tsf_core.ui.display import chart, number, p_value, percent, table
from tsf_core.ui.forecast_panel import prepared
from tsf_core.ui.model_picker import pick_model
from tsf_core.ui.pickers import pick_many, pick_scope
from tsf_core.validation import phases

dataset = frame.begin(
    "Trials", "The model never sees these pairs or their phase. Do those further on score higher?"
)

with st.container(horizontal=True):
    areas = pick_many("Disease area", dataset.indications["area"], "area")
    classes = pick_many("Target class", dataset.targets["target_class"], "class")
    subject = Subject(dataset, pick_model(dataset), pick_scope())
if not prepared(forecaster(subject)):
    st.stop()

trials = among(dataset, phases.in_trials(subject), areas, classes)
if trials.empty:
    st.info("No pair is in phase I to III here. Loosen the filters, or import active programmes.")
    st.stop()

figure, tests = st.columns(2)
with figure:
    chart(dataset, scores_by_phase(trials), "Scores by phase")
with tests:
    rows = phases.compare_phases(trials)
    rows["phases"] = (
        rows["phase_b"].map(PHASE_NAMES) + " against " + rows["phase_a"].map(PHASE_NAMES)
    )
    columns = {
        "phases": "Wilcoxon rank-sum test",
        "effect": percent("Later scores higher", "50% would be no difference"),
        "p_value": p_value("p"),
    }
    table(dataset, rows, "Phase test", columns)

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.subheader("The most promising trials", anchor=False)
    precision = st.slider(
        "Precision wanted",
        0.5,
        1.0,
        phases.PRECISION,
        0.05,
        key="precision",
        bind="query-params",
        width=260,
    )
cutoff = phases.cutoff(subject, precision)
st.markdown(cutoff_sentence(cutoff, precision))
if cutoff:
    columns = {
        "symbol": "Target",
        "disease": "Indication",
        "standing": "Status",
        "score": number("Score"),
        "probability": percent("Chance from that phase"),
        "low": percent("Low", "The 90% interval"),
        "high": percent("High", "The 90% interval"),
    }
    table(dataset, promising(subject, trials, cutoff), "Promising trials", columns)
