"""The TSF dashboard. Start it with `streamlit run app.py`."""

import streamlit as st

from tsf_core.ui import frame, jobs
from tsf_core.ui.links import page_file

# Section: (file in pages/, title, icon). The first page is the home page.
PAGES = {
    "Decide": [
        ("lookup", "Lookup", "search"),
        ("rank", "Rank", "format_list_numbered"),
        ("shortlist", "Shortlist", "checklist"),
    ],
    "Explore": [
        ("evidence", "Evidence", "grid_on"),
        ("map", "Map", "scatter_plot"),
        ("expression", "Expression", "genetics"),
    ],
    "Validate": [
        ("benchmark", "Benchmark", "monitoring"),
        ("trials", "Trials", "labs"),
    ],
    "Manage": [
        ("model", "Model", "tune"),
        ("data", "Data", "database"),
    ],
}


def main() -> None:
    st.set_page_config(page_icon=frame.ICON, layout="wide", initial_sidebar_state=200)
    sections = {
        section: [
            st.Page(page_file(name), title=title, icon=f":material/{icon}:")
            for name, title, icon in pages
        ]
        for section, pages in PAGES.items()
    }
    frame.run(st.navigation(sections, expanded=True))


# Plain `st.navigation` would lose to the `pages/` folder on a link into a server just started.
app = st.App(main, lifespan=jobs.lifespan)
