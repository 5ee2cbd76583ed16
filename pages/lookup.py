import streamlit as st

from tsf_core.review.forecast import CAVEAT
from tsf_core.review.hypothesis import Hypothesis
from tsf_core.ui import forecast_panel as panel
from tsf_core.ui import frame
from tsf_core.ui.display import table
from tsf_core.ui.expression_panel import expression_panel
from tsf_core.ui.links import link, pair_state
from tsf_core.ui.model_picker import pick_model
from tsf_core.ui.pickers import lazy_tabs, pick_indication, pick_target
from tsf_core.ui.shortlist_desk import add_button
from tsf_core.ui.start_panel import start_panel
from tsf_core.ui.text import plain
from tsf_core.ui.what_if_panel import what_if_panel

dataset = frame.current_dataset()

left, middle, right = st.columns([3, 4, 2])
with left:
    target = pick_target(dataset)
with middle:
    indication = pick_indication(dataset)
with right:
    model = pick_model(dataset)

if target is None or indication is None:
    start_panel(dataset, model)
    st.stop()

hypothesis = Hypothesis(dataset, target, indication, model)
with st.container(horizontal=True, vertical_alignment="center"):
    st.title(plain(hypothesis.title), anchor=False)
    add_button(dataset, target, indication)
links = [f"[{site}]({address})" for site, address in hypothesis.searches().items()]
st.markdown(" · ".join(f":small[{each}]" for each in [*map(plain, hypothesis.description), *links]))

answer, reasons = st.columns(2, gap="medium")
with answer:
    panel.status_panel(hypothesis)
    if obstacle := hypothesis.engine.obstacle():
        st.info(f"No forecast is possible. {plain(obstacle)}")
    if ready := not obstacle and panel.prepared(hypothesis.engine, hypothesis.pair):
        panel.answer_panel(hypothesis)
if ready:
    with reasons:
        st.markdown("**Why**")
        panel.reasons_panel(hypothesis)
    if hypothesis.explanation:
        panel.precedents_panel(dataset, hypothesis.explanation)
    basis = plain(hypothesis.engine.rates.basis)
    st.caption(f"Base rates: {basis}. {plain(hypothesis.accuracy)} {CAVEAT}")

evidence, tried, expression, what_if = lazy_tabs("Evidence", "Also tried", "Expression", "What if")
if evidence.open:
    with evidence:
        columns = {
            "state": "Result",
            "name": "Source",
            "type": "Type",
            "description": "A finding means",
        }
        table(dataset, hypothesis.evidence, "Evidence", columns, height="content")
        st.caption("Not found: measured, with no finding. Unknown: the source says nothing.")
if tried.open:
    sides = [
        ("target", "symbol", "disease", "Indication"),
        ("indication", "disease", "symbol", "Target"),
    ]
    for column, (axis, same, other, heading) in zip(tried.columns(2), sides, strict=True):
        with column:
            st.markdown(f"**With {plain(hypothesis.facts[same])}**")
            columns = {other: heading, "standing": "Status", "drugs": "Drugs"}
            table(dataset, hypothesis.also_tried(axis), f"Tried with this {axis}", columns)
            state = pair_state(dataset, target, indication)
            link(dataset, "rank", f"Rank every {heading.lower()}", **{axis: state[axis]})
if expression.open:
    with expression:
        expression_panel(dataset, target)
if what_if.open and ready:
    with what_if:
        what_if_panel(hypothesis)

if ready:  # last, so that it never holds the rest up
    with answer:
        panel.second_opinion(hypothesis)
