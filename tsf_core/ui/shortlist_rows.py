"""A shortlist's rows as people edit them: names to fix, conflicts, notes and decisions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from tsf_core.names.vocabulary import MAX_NAME_LENGTH
from tsf_core.review import shortlist as names
from tsf_core.review import shortlist_edits as edits
from tsf_core.review import wording
from tsf_core.review.naming import MOST_OFFERED
from tsf_core.review.shortlist_review import Review
from tsf_core.sources.tables import PHASE_NAMES
from tsf_core.store.dataset import Dataset
from tsf_core.store.shortlists import Conflict, Name, Row, Shortlist
from tsf_core.ui import shortlist_desk as desk
from tsf_core.ui.links import link, pair_state
from tsf_core.ui.pickers import choice_label
from tsf_core.ui.text import plain

_REMOVED = "removed_row"


def fix_panel(dataset: Dataset, shortlist: Shortlist) -> None:
    """Each row that cannot be looked up, with ways to put it right."""
    rows = [row for row in shortlist.rows if names.obstacle(dataset, row)]
    if others := sorted({row.record.dataset for row in rows if row.record} - {dataset.name}):
        st.info(
            f"These pairs were scored on the dataset {plain(others[0])}. Switch to it on the Data "
            "page, unless you mean to change their names."
        )
    for row in rows:
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    f":orange[:material/help:] **{plain(names.title(row))}** "
                    + plain(names.obstacle(dataset, row, offer=False)),
                    width="stretch",
                )
                if row.problem:
                    accept = partial(edits.edited, seen=row, problem="")
                    desk.edit_button("Use it as shown", f"accept-{row.id}", shortlist, accept)
                _remove_button(shortlist, row)
            for axis in names.unmatched(dataset, row):
                _name_choices(dataset, shortlist, row, axis)


def _name_choices(dataset: Dataset, shortlist: Shortlist, row: Row, axis: str) -> None:
    text, key = getattr(row, axis).name, f"fix-{axis}-{row.id}"

    def mend(name: Name) -> desk.Change:
        if not text:  # blanks need not all stand for the same thing
            return lambda now: edits.edited(now, row, **{axis: name})
        return partial(edits.renamed, seen=shortlist, axis=axis, old=getattr(row, axis), new=name)

    def retype() -> None:
        if typed := st.session_state[key].strip():
            desk.change(shortlist, mend(names.read_name(dataset, axis, typed)))

    with st.container(horizontal=True, gap="xsmall"):
        for entity in dataset.names(axis).match(text).likely[:MOST_OFFERED]:
            name = names.name_of(dataset, axis, entity, text)
            label = choice_label(dataset, axis, entity)
            desk.edit_button(label, f"{key}-{entity}", shortlist, mend(name))
        st.text_input(
            f"Another {axis}",
            key=key,
            placeholder=f"Type another {axis}",
            label_visibility="collapsed",
            max_chars=MAX_NAME_LENGTH,
            width=220,
            on_change=retype,
        )


def conflicts_panel(shortlist: Shortlist) -> None:
    for row in shortlist.rows:
        for number, conflict in enumerate(row.conflicts):
            with st.container(border=True, gap="xsmall"):
                _conflict(shortlist, row, conflict, f"conflict-{row.id}-{number}")


def _conflict(shortlist: Shortlist, row: Row, conflict: Conflict, key: str) -> None:
    heading = f":orange[:material/call_split:] **{plain(names.title(row))}**"
    close = partial(edits.resolved, seen=row, conflict=conflict)
    if conflict == edits.REMOVED:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{heading} was removed by one person while another edited it.")
            desk.edit_button("Keep it", key, shortlist, close)
            desk.edit_button(
                "Remove it", f"{key}-remove", shortlist, partial(edits.removed, seen=row)
            )
        return
    st.markdown(f"{heading} was given two {conflict.field}s. Both are kept until you choose.")
    field, standing = conflict.field, getattr(row, conflict.field)
    choices = {"Keep this": standing, "Use this instead": conflict.value}
    for column, (label, value) in zip(st.columns(2), choices.items(), strict=True):
        with column:
            st.text(edits.in_words(value))
            chosen = {} if value == standing else {field: value}
            with st.container(horizontal=True):
                desk.edit_button(label, f"{key}-{label}", shortlist, partial(close, **chosen))
                if field == "note" and chosen:
                    both = partial(close, note=f"{standing}\n\n{value}".strip())
                    desk.edit_button("Keep both", f"{key}-both", shortlist, both)


def notes_panel(review: Review) -> None:
    for key, forecast in review.comparison.own.iterrows():
        _note_row(review, review.rows[key], forecast)
    for key, problem in review.comparison.problems.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(names.title(review.rows[key]))}** {plain(problem)}")
            _remove_button(review.shortlist, review.rows[key])


def _note_row(review: Review, row: Row, forecast: pd.Series) -> None:
    dataset, shortlist = review.dataset, review.shortlist
    field = partial(_field, shortlist, row)
    pair, note, choices = st.columns([4, 6, 4], vertical_alignment="center")
    with pair, st.container(gap=None):
        state = pair_state(dataset, forecast["target"], forecast["indication"])
        label = f"**{plain(forecast['label'])}** {forecast['standing']}"
        link(dataset, "lookup", label, **state)
        typed = [name.typed for name in (row.target, row.indication) if name.typed]
        st.caption(
            f"{wording.percent(forecast['probability'])} ({wording.span(forecast)}) "
            f"from {PHASE_NAMES[forecast['phase']]}"
            + (f" · listed as {plain(', '.join(typed))}" if typed else "")
        )
        if row.conflicts:
            st.markdown(
                ":orange[:material/call_split: Two versions: choose at the top of the page]"
            )
    with note:
        field("note", st.text_area, value=row.note, placeholder="Note", height=68)
    with choices, st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        options = dict.fromkeys(filter(None, [*names.DECISIONS, row.decision]))
        field(
            "decision",
            st.segmented_control,
            options=options,
            default=row.decision or None,
            format_func=plain,
        )
        with st.popover("", icon=":material/more_vert:", type="tertiary", key=f"more-{row.id}"):
            st.caption("Forecast from its current phase (phase I if it has none), or from:")
            phases = {"options": list(PHASE_NAMES), "format_func": PHASE_NAMES.get}
            field("phase", st.segmented_control, default=row.phase, **phases)
            _remove_button(shortlist, row)


def _field(
    shortlist: Shortlist, row: Row, field: str, widget: Callable[..., Any], **options: Any
) -> None:
    """A widget for one field, whose edits are made against the value that it last showed.

    When someone else changes the field, the widget gets a new key, and so shows their value.
    """
    stored = getattr(row, field)
    shown = st.session_state.setdefault(f"shown-{field}-{row.id}", {"value": stored, "version": 0})
    if shown["value"] != stored:
        shown.update(value=stored, version=shown["version"] + 1)
    key = f"{field}-{row.id}-{shown['version']}"

    def commit() -> None:
        value = st.session_state[key] if field == "phase" else st.session_state[key] or ""
        seen = row.model_copy(update={field: shown["value"]})
        after = desk.change(shortlist, lambda now: edits.edited(now, seen, **{field: value}))
        if after is not shortlist:
            shown["value"] = value

    label = f"{field.capitalize()} for {plain(names.title(row))}"
    widget(label, key=key, label_visibility="collapsed", on_change=commit, **options)


def _remove_button(shortlist: Shortlist, row: Row) -> None:
    def remove() -> None:
        desk.change(shortlist, partial(edits.removed, seen=row))
        st.session_state[_REMOVED] = (shortlist.name, row)

    st.button("Remove", key=f"remove-{row.id}", icon=":material/delete:", on_click=remove)


def undo_button(shortlist: Shortlist) -> None:
    """Offer to put back the row that was last removed."""
    name, row = st.session_state.get(_REMOVED, (None, None))
    if name == shortlist.name and all(row.id != other.id for other in shortlist.rows):

        def put_back() -> None:
            desk.change(shortlist, partial(edits.added, rows=[st.session_state.pop(_REMOVED)[1]]))

        label = f"Put back {plain(names.title(row))}"
        st.button(label, type="tertiary", icon=":material/undo:", on_click=put_back)
