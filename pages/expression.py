import streamlit as st

from tsf_core.omics.atlas import require_atlases
from tsf_core.omics.labels import describe_labels, label_names
from tsf_core.ui import frame
from tsf_core.ui.expression_classifier import classifier_tab
from tsf_core.ui.expression_decisions import compare_tab, flagged_tab
from tsf_core.ui.expression_heatmap import finding_tab, heatmap_tab
from tsf_core.ui.expression_screen import screen_tab
from tsf_core.ui.pickers import lazy_tabs, pick_one
from tsf_core.ui.text import plain

with st.container(horizontal=True, vertical_alignment="center"):
    with st.container():
        dataset = frame.begin("Expression", "Does where a gene is expressed foretell phase III?")
    atlases, names = require_atlases(dataset), label_names(dataset)
    meanings = "\n\n".join(f"**{plain(name)}.** {describe_labels(dataset, name)}" for name in names)
    labels = pick_one("Successes and failures from", names, "labels", help=meanings)
    atlas = pick_one("Atlas", atlases, "atlas")

views = {
    "Heatmap": lambda: heatmap_tab(dataset, atlas, labels),
    "Does it hold": lambda: finding_tab(dataset),
    "Compare targets": lambda: compare_tab(dataset, atlas, labels),
    "Flagged targets": lambda: flagged_tab(dataset, atlas, labels),
    "Feature screen": lambda: screen_tab(dataset, labels),
    "Classifier": lambda: classifier_tab(dataset, atlas, labels),
}
for tab, draw in zip(lazy_tabs(*views), views.values(), strict=True):
    if tab.open:
        with tab:
            draw()
