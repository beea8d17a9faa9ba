"""The preview, and the list of columns with their types and roles."""

import fnmatch
import re
from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from pages.parts.data.state import DataState
from pages.parts.widgets.controls import bound, bound_field, selectbox, titled
from pages.parts.widgets.text import literal
from spsvm_core.groups.matching import folded, match_names, pasted_names
from spsvm_core.tables import Dataset, Roles
from spsvm_core.tables.roles import (
    SINGLE_ROLES,
    column_kinds,
    column_roles,
    complete_roles,
    left_out,
    with_kind,
    with_role,
)
from spsvm_core.wording import counted, quoted

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 40
WIDEST_COLUMN = 260
MOST_WORDS = 15  # in a name
ROLES = {
    "feature": "feature",
    "ignored": "ignored",
    "label": "label",
    "event": "event",
    "id": "ID",
    "subject": "subject",
    "batch": "batch",
    "order": "time order",
    "frequency": "frequency",
    "split": "train/test split",
}
KINDS = {"number": "number", "category": "category", "guess": "as guessed"}
FINDING_HELP = (
    "Part of a name, a pattern such as `lab_*` (`*` is any text, `?` one character), or a pasted list."
)


def _roles_in_use(state: DataState) -> Roles:
    """With every guess, as far as the table can be used."""
    dataset = state.dataset()
    return dataset.roles if isinstance(dataset, Dataset) else complete_roles(state.table, state.roles)


def show_preview(state: DataState) -> None:
    table, roles = state.table, column_roles(state.table, _roles_in_use(state))
    special = [
        name
        for role in ("id", "label", "event", "subject", "batch", "split")
        for name in roles
        if roles[name] == role
    ]
    shown = list(dict.fromkeys([*special, *table.columns[:PREVIEW_COLUMNS]]))[:PREVIEW_COLUMNS]
    # Keyed by position, since Streamlit gives some names a meaning.
    cells = {str(i): table.column(name).head(PREVIEW_ROWS) for i, name in enumerate(shown)}
    frame = pd.DataFrame({i: c if c.dtype.kind == "f" else c.astype("str") for i, c in cells.items()})
    titles = [
        name if roles[name] in ("feature", name) else f"{name} ({ROLES[roles[name]]})" for name in shown
    ]
    st.dataframe(
        frame,
        height=min(352, 29 * len(frame) + 38),
        row_height=29,
        hide_index=True,
        placeholder="missing",
        column_config={
            str(i): st.column_config.Column(title, width=_width(title, frame[str(i)]))
            for i, title in enumerate(titles)
        },
    )
    sizes = {"row": (len(frame), table.n_rows), "column": (len(shown), len(table.columns))}
    if cuts := [f"{part} of {counted(whole, noun)}" for noun, (part, whole) in sizes.items() if part < whole]:
        st.caption(f"Showing {' and '.join(cuts)}.")


def _width(title: str, cells: pd.Series) -> int:
    """In pixels. Left to itself, the grid keeps the widths that it measured for the last table."""
    if cells.dtype.kind == "f":
        cells = cells.map(lambda value: f"{value:.4f}".rstrip("0"), na_action="ignore")
    longest = max((len(str(cell)) for cell in cells.astype(object).fillna("missing")), default=0)
    return min(WIDEST_COLUMN, 22 + max(7 * len(title), 8 * longest))


def _one_name_a_line(query: str, columns: Sequence[str]) -> str:
    """A browser pastes line ends into a text box as spaces, which names may hold too."""
    known, words, pieces = {folded(name) for name in columns}, query.split(" "), []
    if re.search(r"[*?]", query) or len(words) == 1:
        return query
    start = 0
    while start < len(words):
        ends = range(min(len(words), start + MOST_WORDS), start, -1)
        end = next((end for end in ends if folded(" ".join(words[start:end])) in known), None)
        pieces.append(words[start] if end is None else f"\n{' '.join(words[start:end])}\n")
        start = end or start + 1
    return " ".join(pieces)


def find_columns(query: str, columns: Sequence[str]) -> tuple[list[str], list[str]]:
    """The columns that part of a name, patterns or a list stand for, and notes on names that match none."""
    terms = pasted_names(_one_name_a_line(query, columns), columns)
    matches = match_names([term for term in terms if not re.search(r"[*?]", term)], columns)
    found = set(matches.columns.values()) | {term for term in terms if term in columns}
    patterns = [term for term in terms if re.search(r"[*?]", term) and term not in found]
    if len(terms) == 1 and not found and not patterns:
        patterns = [f"*{terms[0]}*"]
    for pattern in patterns:
        # fnmatch cannot be made to backtrack without end; brackets are common in names, and mean themselves.
        fits = re.compile(fnmatch.translate(folded(pattern).replace("[", "[[]"))).match
        found.update(name for name in columns if fits(folded(name)))
    return [name for name in columns if name in found], [] if found and len(terms) == 1 else matches.notes()


def show_columns(state: DataState) -> None:
    table = state.table
    finding, role, kind = st.columns([2, 1, 1], vertical_alignment="bottom")
    query = finding.text_input(
        "Find columns",
        icon=":material/search:",
        placeholder="A name, lab_* or a pasted list",
        help=FINDING_HELP,
        **bound_field("data-find", state, "column_query"),
    ).strip()
    names, notes = find_columns(query, table.columns) if query else (list(table.columns), [])
    status = st.empty()
    picked = st.dataframe(
        _describe(state).loc[names],
        height=min(300, 29 * max(len(names), 1) + 38),
        row_height=29,
        hide_index=True,
        placeholder="",
        on_select="rerun",
        key=f"data-columns-{table.fingerprint}-{query}",
    )
    rows = picked["selection"]["rows"]
    chosen = [names[row] for row in rows] if rows else names if query else []
    is_deliberate = len(chosen) == 1 and (bool(rows) or folded(query) == folded(chosen[0]))
    roles = column_roles(table, state.roles)
    # A pattern such as *age must not take the label 'stage' along.
    spared = [] if is_deliberate else [name for name in chosen if roles[name] in SINGLE_ROLES]
    chosen = [name for name in chosen if name not in spared]
    notes += [f"{quoted(name)} stays the {ROLES[roles[name]]} unless you tick it alone." for name in spared]
    if chosen:
        lead = f"A role or type goes to the {counted(len(chosen), 'column')} {'ticked' if rows else 'found'}."
    elif spared:
        lead = ""
    else:
        lead = "No column matches." if query else "Tick or find columns, then set their role or type."
    status.caption(literal(" ".join([lead, *notes])))
    with role:
        help = (
            "A **feature** is offered to the model. The **ID** names the samples. "
            "Rows with the same **subject** stay in one fold. The **batch** is checked against the label. "
            "The **split** holds train and test."
        )
        offered = {key: text for key, text in ROLES.items() if len(chosen) == 1 or key not in SINGLE_ROLES}
        _action(state, "Set role", offered, help, chosen, with_role)
    with kind:
        help = "As numbers, yes/no is 1/0, dates are days since 1970 and other text is missing."
        _action(state, "Set type", KINDS, help, chosen, with_kind)


def _action(
    state: DataState,
    label: str,
    options: dict[str, str],
    help: str,
    chosen: list[str],
    edit: Callable[[Roles, Sequence[str], str], Roles],
) -> None:
    """A select box that acts at once, and is blank again."""

    def act(value: str | None) -> None:
        if value is not None:
            state.set_roles(edit(state.roles, chosen, value))

    selectbox(
        label,
        **titled(options),
        placeholder="Choose",
        disabled=not chosen,
        help=help,
        **bound(f"data-{label}", None, act),
    )


def _describe(state: DataState) -> pd.DataFrame:
    table, roles = state.table, _roles_in_use(state)
    index = pd.Index(table.columns)
    facts = {
        "Column": pd.Series(index, index),
        "Role": pd.Series(column_roles(table, roles)).map(ROLES),
        "Type": pd.Series(column_kinds(table, roles)),
        "Missing": (table.n_rows - table.profile.present).astype("Int64"),
        "Distinct": table.profile.distinct.astype("Int64"),
        "Left out as": pd.Series(left_out(table, roles), dtype="str"),
    }
    return pd.DataFrame(facts, index)
