"""Upload files, see how each was read, and put its columns right."""

from io import BytesIO
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from tsf_core.errors import UserError
from tsf_core.sources.user.gmt import is_gmt
from tsf_core.sources.user.kinds import KINDS
from tsf_core.sources.user.preview import Preview, likely_kind, preview
from tsf_core.store.importing.uploads import Upload
from tsf_core.ui.text import plain

_BY_ID: Any = {UploadedFile: lambda file: file.file_id}


def templates() -> None:
    with st.popover("Templates", icon=":material/download:"):
        for name, kind in KINDS.items():
            st.download_button(
                kind.label,
                kind.template.read_bytes(),
                kind.template.name,
                key=f"template-{name}",
                type="tertiary",
                on_click="ignore",
            )


def pick_uploads() -> dict[str, Upload] | None:
    """Each file by its id, or None while one of them cannot be read."""
    files = st.file_uploader(
        "Outcomes, evidence, attributes, labels, expression or gene sets",
        accept_multiple_files=True,
        key="import-files",
        help="CSV, TSV, Excel, Parquet, GCT or GMT, gzipped or not.",
    )
    uploads = {}
    for file in files:
        with st.expander(plain(file.name), expanded=True):
            try:
                uploads[file.file_id] = _upload(file)
            except UserError as error:
                st.error(plain(error))
    return uploads if len(uploads) == len(files) else None


def _upload(file: UploadedFile) -> Upload:
    kind = st.selectbox(
        "This file holds",
        list(KINDS),
        list(KINDS).index(_likely_kind(file)),
        format_func=lambda name: KINDS[name].label,
        key=f"kind-{file.file_id}",
        width=240,
    )
    seen = _preview(file, kind)
    st.dataframe(seen.head, hide_index=True, alt="The file's first rows")
    st.caption(f"The first {len(seen.head)} of {seen.rows:,} rows.")
    layout, headers = KINDS[kind].layout, list(seen.head.columns)
    chosen = {}
    with st.container(horizontal=True):
        for field in () if kind == "gene-sets" and is_gmt(file) else layout.fields:
            found = seen.columns.get(field)
            chosen[field] = st.selectbox(
                field.replace("_", " ").capitalize(),
                ["", *headers],
                headers.index(found) + 1 if found else 0,
                format_func=lambda header: header or "–",
                key=f"column-{file.file_id}-{kind}-{field}",
                width=150,
            )
    given = {field: header for field, header in (chosen or seen.columns).items() if header}
    if missing := layout.missing(given):
        raise UserError(f"Choose the column that holds the {' and the '.join(missing)}.")
    # A copy, which a background job can read while the page runs again.
    copy = BytesIO(file.getvalue())
    copy.name = file.name
    return Upload(kind, copy, chosen if given != seen.columns else {})


@st.cache_data(hash_funcs=_BY_ID, max_entries=50, show_spinner="Reading the file")
def _likely_kind(file: UploadedFile) -> str:
    return likely_kind(file)


@st.cache_data(hash_funcs=_BY_ID, max_entries=50, show_spinner="Reading the file")
def _preview(file: UploadedFile, kind: str) -> Preview:
    return preview(file, kind)
