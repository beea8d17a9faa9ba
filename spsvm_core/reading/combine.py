"""Add a file of labels as more columns, and a test file as more rows."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy
from pandas.api.types import union_categoricals

from spsvm_core.errors import InputError
from spsvm_core.reading.ids import match_ids
from spsvm_core.tables import guesses, limits
from spsvm_core.tables.convert import as_category
from spsvm_core.tables.dataset import feature_frame, row_ids
from spsvm_core.tables.follow_up import label_and_event
from spsvm_core.tables.names import ROW_NAME, SURE_LABELS, distinct_names, names_an_id
from spsvm_core.tables.roles import Roles, complete_roles
from spsvm_core.tables.table import Table
from spsvm_core.wording import counted, listed, quoted, unknown

_MOST_KEYS = 6


class AbsentFromTest(InputError):
    """The test file lacks `columns`."""

    def __init__(self, columns: Sequence[str]) -> None:
        super().__init__(columns)
        self.columns = columns

    def __str__(self) -> str:
        return f"The test file lacks the column {listed(self.columns)}. It needs all that are not ignored."


def possible_keys(table: Table, wanted: str | None = None) -> dict[str, list[str]]:
    """The columns that could identify the samples, as text. A missing ID is ''."""
    facts = table.profile
    if wanted is not None and wanted in facts.index:
        names = [wanted]
    else:
        varied = (facts.distinct > facts.present / 2) & (facts.whole | ~facts.number)
        names = [name for name in facts.index[:200].tolist() if names_an_id(name)]
        names += facts.index[varied & (~facts.number | (np.arange(len(facts)) == 0))].tolist()
    columns = {name: as_category(table.frame[name]) for name in list(dict.fromkeys(names))[:_MOST_KEYS]}
    return {
        name: np.array([*c.categories, ""], dtype=object)[c.codes].tolist() for name, c in columns.items()
    }


def no_ids(what: str) -> InputError:
    return InputError(
        f"{what} has no column of sample IDs. "
        "Labels are joined by ID, never by position: give both files an ID column."
    )


def _choose_keys(table: Table, labels: Table, wanted: str | None) -> tuple[str, str, list[str], list[str]]:
    if wanted is not None and wanted not in table.kinds and wanted not in labels.kinds:
        raise unknown("column", wanted, labels.columns)
    ours, theirs = possible_keys(table, wanted), possible_keys(labels, wanted)
    if not ours or not theirs:
        raise no_ids("The labels file" if ours else "The table")

    matches = {(our, their): match_ids(ours[our], theirs[their]) for our in ours for their in theirs}

    def merit(pair: tuple[str, str]) -> tuple[bool, bool, int, bool]:
        """In order: real IDs that match whole, any that match whole, how many match, and the same name."""
        match, are_counters = matches[pair], (table.profile.counter[pair[0]], labels.profile.counter[pair[1]])
        # Row numbers that a program wrote would join by position.
        unnamed = [name in (ROW_NAME, "column_1", "Unnamed: 0", "index", "X") for name in pair]
        by_position = all(are_counters) and (all(unnamed) or min(len(ours), len(theirs)) > 1)
        by_position |= match.inside and any(map(all, zip(are_counters, unnamed, strict=True)))
        matched = 0 if by_position and wanted is None else match.size
        whole = matched > 0 and not match.inside
        return whole and not all(are_counters), whole, matched, pair[0] == pair[1]

    our, their = max(matches, key=merit)
    if not merit((our, their))[2]:
        our, their = (max(keys, key=lambda name: name != ROW_NAME) for keys in (ours, theirs))
        raise InputError(
            f"No sample ID is in both files. The table's {quoted(our)} has {listed(ours[our], 3)}; "
            f"the labels file's {quoted(their)} has {listed(theirs[their], 3)}. "
            f"{matches[our, their].doubt}Make the IDs agree, or name the column to join on."
        )
    return our, their, ours[our], theirs[their]


def _rows_by_id(
    table: Table, labels: Table, wanted: str | None, notes: list[str]
) -> tuple[np.ndarray, str, str]:
    """Each sample's row among the labels or -1, and the ID columns of the two."""
    our_key, their_key, ours, theirs = _choose_keys(table, labels, wanted)
    facts = labels.frame.drop(columns=[their_key, ROW_NAME], errors="ignore")
    if facts.columns.empty:
        raise InputError("The labels file holds only IDs. It needs a column of labels too.")
    rows, remarks, *_ = match_ids(ours, theirs)
    used = {theirs[row] for row in rows if row >= 0}
    different = pd.Series(theirs)[~pd.concat([pd.Series(theirs), facts], axis=1).duplicated()]
    if conflicts := sorted(used.intersection(different[different.duplicated()])):
        raise InputError(
            f"The labels file has different rows for {listed(conflicts)}. Keep one row for each ID."
        )
    notes.append(
        f"Joined {quoted(labels.name)} by {quoted(their_key)}: "
        f"{counted(int((rows >= 0).sum()), 'sample')} matched."
    )
    notes += remarks
    if lost := [name for name, row in zip(ours, rows, strict=True) if row < 0]:
        notes.append(f"In the table but not in the labels file: {listed(lost, 20)}.")
    if spare := sorted(set(theirs) - used - {""}):
        notes.append(f"In the labels file but not in the table: {listed(spare, 20)}.")
    return rows, our_key, their_key


def _rows_by_position(table: Table, labels: Table, notes: list[str]) -> np.ndarray:
    if labels.n_rows != table.n_rows:
        raise InputError(
            f"The labels file goes by position, and has {counted(labels.n_rows, 'label')} for "
            f"{counted(table.n_rows, 'sample')}. Give the one that was written with this table."
        )
    notes.append(
        f"Joined {quoted(labels.name)} by position, as a CLS file has no IDs. Check the samples' order."
    )
    return np.arange(table.n_rows)


def join_labels(table: Table, labels: Table, wanted: str | None) -> Table:
    """The table with the columns of `labels`, matched by ID. Rows without a match get missing values."""
    notes = [*table.notes, *(f"Labels file: {note}" for note in labels.notes)]
    hints, their_key = dict(table.hints), None
    if "by position" in labels.hints:
        rows = _rows_by_position(table, labels, notes)
    else:
        rows, our_key, their_key = _rows_by_id(table, labels, wanted, notes)
        if not table.frame[our_key].duplicated().any():
            hints["id"] = our_key
        elif table.frame[our_key].dropna().duplicated().any() and "id" not in hints:
            hints["subject"] = our_key
    spare_ids = [name for name in labels.frame.columns if name in (their_key, ROW_NAME)]
    facts = labels.frame.drop(columns=spare_ids)
    facts = facts.reindex(rows).reset_index(drop=True)
    for name in facts.select_dtypes("category"):
        facts[name] = facts[name].cat.remove_unused_categories()
    label = labels.hints.get("label") or guesses.guess_label(
        labels, {*spare_ids, *guesses.split_like(labels)}
    )
    label = label_and_event(labels, Roles(), label, spare_ids)[0]
    copies = [name for name in facts if name in table.frame and facts[name].equals(table.frame[name])]
    facts = facts.drop(columns=copies)
    raw = [*table.columns, *facts.columns]
    renamed = dict(
        zip(facts.columns, distinct_names(raw, range(len(raw)), notes)[len(table.columns) :], strict=True)
    )
    if others := [new for old, new in renamed.items() if old != label and old not in labels.unused]:
        notes.append(f"The labels file also adds {listed(others)}. Ignore any that should not be features.")
    if label is not None and (complete_roles(table).label not in SURE_LABELS or label in SURE_LABELS):
        hints["label"] = renamed.get(label, label)
    return replace(
        table,
        frame=pd.concat([table.frame, facts.rename(columns=renamed)], axis=1),
        notes=tuple(notes),
        hints=hints,
        lows=table.lows | {renamed[name]: low for name, low in labels.lows.items() if name in renamed},
        options=replace(table.options, join_on=their_key),
        joined=(*table.joined, *renamed.values()),
        unused=table.unused | {renamed[name]: why for name, why in labels.unused.items() if name in renamed},
        formats=table.formats
        | {renamed[name]: form for name, form in labels.formats.items() if name in renamed},
        undo=table.undo | {f"Labels file: {note}": options for note, options in labels.undo.items()},
    )


def stored_types(table: Table) -> dict[str, str]:
    """Whether each column of the frame holds a "number" or a "category"."""
    names = table.frame.columns.tolist()
    return {
        name: "number" if number else "category" for name, number in zip(names, table.is_number, strict=True)
    }


def append_test(table: Table, test: Table, ignore: Collection[str] = ()) -> Table:
    """The table with the rows of `test` below it, marked in a train/test column."""
    if (table.matrix is None) != (test.matrix is None):
        raise InputError("One of the table and the test file is sparse and the other is not. Use one format.")
    limits.check_shape(table.n_rows + test.n_rows, table.frame.shape[1])
    notes = [*table.notes, *(f"Test file: {note}" for note in test.notes if note not in table.notes)]
    roles, types = complete_roles(table), stored_types(table)
    split, key = roles.split, roles.id
    if split is not None:
        del types[split]
    optional = {*guesses.unusable(table), key} - {roles.label} | {*ignore}
    absent = [name for name in types if name not in test.kinds]
    if needed := [name for name in absent if name not in optional]:
        raise AbsentFromTest(needed)
    if extra := [name for name in test.frame.columns.tolist() if name not in table.kinds]:
        notes.append(f"Skipped {listed(extra)}, which only the test file has.")
    added = feature_frame(test, {name: types[name] for name in types if name in test.kinds}, notes)
    added = added.reindex(columns=list(types))
    numbers = [name for name in types if types[name] == "number"]
    values = np.vstack([part[numbers].to_numpy(dtype=float) for part in (table.frame, added)])
    texts = {
        name: union_categoricals(
            [as_category(table.frame[name]), as_category(added[name])], sort_categories=True
        )
        for name in types
        if types[name] == "category"
    }
    marks = ["train"] * table.n_rows if split is None else table.frame[split].astype("str").tolist()
    split = split or distinct_names([*table.columns, "split"], range(len(table.columns) + 1), [])[-1]
    texts[split] = pd.Categorical([*marks, *["test"] * test.n_rows])
    frame = pd.concat([pd.DataFrame(values, columns=numbers), pd.DataFrame(texts)], axis=1)[[*types, split]]
    notes.append(f"Added {counted(test.n_rows, 'test row')} from {quoted(test.name)}.")
    if key in test.kinds and not table.profile.counter[key]:
        shared = sorted(set(row_ids(table, key)) & set(row_ids(test, key)))
        if shared:
            notes.append(
                f"The test file repeats the IDs {listed(shared)}. Check that they are other samples."
            )
    hints = table.hints | {"split": split} | ({"id": key} if key else {})
    return _stack_matrices(replace(table, frame=frame, notes=tuple(notes), hints=hints), test)


def with_labels_and_test(
    table: Table, labels: Table, test: Table, wanted: str | None, ignore: Collection[str]
) -> Table:
    """The test rows take their labels from the labels file, or else from the test file's own column."""
    if "by position" in labels.hints and labels.n_rows == table.n_rows:
        return append_test(join_labels(table, labels, wanted), test, ignore)
    joined = join_labels(append_test(table, test, ignore), labels, wanted)
    label = complete_roles(joined).label
    if label is None or label in table.kinds or joined.column(label).iloc[table.n_rows :].notna().all():
        return joined
    classes = set(as_category(joined.column(label)).categories)
    spare = [name for name in test.frame.columns.tolist() if name not in table.kinds]
    levels = {name: set(as_category(test.frame[name]).categories) for name in spare}
    alike = (name for name in spare if levels[name] and levels[name] <= classes)
    own = label if label in spare else next(alike, None)
    if own is None:
        return joined
    if own != label:
        note = f"Took {quoted(own)} as the label."
        test = replace(test, frame=test.frame.rename(columns={own: label}), notes=(*test.notes, note))
    training = join_labels(table, labels, wanted)
    facts = [name for name in training.columns if name not in table.kinds]
    return append_test(training, test, [*ignore, *facts])


def _stack_matrices(table: Table, test: Table) -> Table:
    """By name, since a sparse file does not mention its last columns if they are all zero."""
    if table.matrix is None or test.matrix is None:
        return table
    places = {name: i for i, name in enumerate(dict.fromkeys((*table.matrix_columns, *test.matrix_columns)))}
    parts = []
    for matrix, names in ((table.matrix, table.matrix_columns), (test.matrix, test.matrix_columns)):
        moved = np.array([places[name] for name in names], dtype=int)[matrix.indices]
        parts.append(
            scipy.sparse.csr_matrix((matrix.data, moved, matrix.indptr), (matrix.shape[0], len(places)))
        )
    return replace(
        table, matrix=scipy.sparse.vstack(parts, format="csr").sorted_indices(), matrix_columns=tuple(places)
    )
