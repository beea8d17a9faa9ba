"""The rows, features and labels that a model sees."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import scipy

from spsvm_core.errors import InputError
from spsvm_core.frames import Matrix, SparseMatrix
from spsvm_core.tables import checks, guesses, limits, replicates
from spsvm_core.tables.checklist import DesignPoint, checklist
from spsvm_core.tables.convert import YES_NO, as_category
from spsvm_core.tables.guesses import SPLIT
from spsvm_core.tables.label import LabelColumn
from spsvm_core.tables.levels import with_merged_spellings
from spsvm_core.tables.normalising import measurements, normalised
from spsvm_core.tables.numeric_label import restating
from spsvm_core.tables.profile import TEST_WORDS, TRAIN_WORDS, VALIDATION_WORDS
from spsvm_core.tables.roles import SINGLE_ROLES, Roles, column_kinds, complete_roles, left_out, naming_column
from spsvm_core.tables.study import Study, with_guessed_design
from spsvm_core.tables.study_design import StudyDesign
from spsvm_core.tables.table import Table
from spsvm_core.tables.time_order import times_of
from spsvm_core.tasks import Task
from spsvm_core.wording import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class Dataset:
    X: pd.DataFrame | SparseMatrix = field(repr=False)  # float64 or category columns
    columns: tuple[str, ...] = field(repr=False)
    y: np.ndarray = field(repr=False)  # as the task has read it
    task: Task
    label: str
    ids: np.ndarray = field(repr=False)  # the ID column, or else the row's number from 1
    study: StudyDesign = field(repr=False)
    is_test: np.ndarray = field(repr=False)
    notes: tuple[str, ...] = ()  # every guess and repair since the file, and then the warnings
    warnings: tuple[str, ...] = ()
    leaks: tuple[str, ...] = ()  # the features that give the label away
    checklist: tuple[DesignPoint, ...] = ()  # its open points are the first warnings
    roles: Roles = field(default=Roles(), repr=False)  # with every guess
    normalised: tuple[str, ...] = field(default=(), repr=False)  # the features that were
    is_logged: bool = False  # whether `y` is the label's base-2 logarithm
    yes_no: frozenset[str] = field(default=frozenset(), repr=False)  # the features whose yes is 1 and no is 0
    lows: Mapping[str, float] = field(default_factory=dict, repr=False)  # what marks "<LOD" in a feature
    below_limit: str = "half"  # the rule by which the training rows give those cells a value

    @property
    def subjects(self) -> np.ndarray | None:
        return self.study.subjects

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.task.classes)

    @property
    def title(self) -> str:
        """What `y` is called."""
        return self.task.label

    def strata(self) -> tuple[np.ndarray, tuple[str, ...]]:
        """The classes, or other kinds of row that the label makes: each row's position, and their names."""
        return self.task.strata(self.y)

    @property
    def plain_warnings(self) -> list[str]:
        """Without the command's flags."""
        plain = {point.warning: point.text for point in self.checklist}
        return [plain.get(warning, warning) for warning in self.warnings]

    def take(self, rows: np.ndarray) -> "Dataset":
        """The given rows (positions or a mask), with the same columns and classes."""
        X = self.X.iloc[rows].reset_index(drop=True) if isinstance(self.X, pd.DataFrame) else self.X[rows]
        parts = {name: getattr(self, name)[rows] for name in ("y", "ids", "is_test")}
        return replace(self, X=X, study=self.study.take(rows), **parts)


def make_dataset(table: Table, roles: Roles = Roles()) -> Dataset:  # noqa: B008
    """Apply the roles to a table. Raises InputError if no model could be fitted to the result."""
    given, roles = roles, complete_roles(table, roles)
    if roles.label is None and roles.event:
        raise InputError(f"No column looks like the time to {quoted(roles.event)}. Name it (--label).")
    if roles.label is None:
        raise InputError("No column looks like a label. Name the label column, or add a file of labels.")
    if roles.leave_batch_out and roles.batch is None:
        raise InputError(
            "Leaving one batch out needs a batch column. Name it (--batch), or use ordinary folds."
        )
    if roles.leave_batch_out and roles.order:
        raise InputError("Folds go either by batch or in time order. Leave out --leave-batch-out or --order.")
    notes = list(table.notes)
    if given.label is None and roles.label != "label":
        notes.append(f"Took {quoted(roles.label)} as the label.")
    label = LabelColumn(table, roles, notes)
    task, y, is_labelled = label.task.read(label)
    columns = _feature_columns(table, roles, notes)
    X, columns = feature_values(table, feature_types(table, roles, columns), notes)
    if roles.merge_spellings and isinstance(X, pd.DataFrame):
        X = with_merged_spellings(X, notes)
    is_test = _test_rows(table, roles.split)
    dataset = Dataset(
        X,
        tuple(columns),
        y,
        task,
        roles.label,
        row_ids(table, naming_column(table, roles)),
        _study_design(table, roles),
        is_test,
        is_logged=roles.log_label,
        yes_no=frozenset(name for name, kind in column_kinds(table, roles).items() if kind == "yes/no"),
        lows=table.lows,
        below_limit=table.options.below_limit,
    )
    task.check(y[is_labelled], ~is_test[is_labelled])
    dataset, study, removed = _studied(table, roles, dataset, _counted_rows(table, roles, is_labelled))
    study = with_guessed_design(study)
    # A number that has turned out to be the time is no feature.
    if study.roles.order in set(columns).difference(roles.features, roles.numbers) and not roles.order:
        return make_dataset(table, replace(given, order=study.roles.order))
    dataset = replace(dataset, study=study.design, roles=study.roles)
    label_warnings = task.check(dataset.y, ~dataset.is_test)  # again, as repeats may have gone
    units = study.first_copies == np.arange(len(study.y))
    if dataset.subjects is not None:
        units &= ~pd.DataFrame({"subject": dataset.subjects, "y": study.strata}).duplicated().to_numpy()
    values = study.values
    if roles.normalise != "none":
        X = normalised(dataset.X, columns, study.measurements, roles.normalise)
        dataset = replace(dataset, X=X, normalised=tuple(study.measurements))
        values = checks.as_array(X)[0] if isinstance(X, pd.DataFrame) else X
    leaks = _leaks(dataset, values, study.is_category, units)
    points = checklist(study, leaks, removed)
    notes += [*_role_notes(dataset, roles), *(point.text for point in points if point.is_news)]
    warnings = [point.warning for point in points if point.is_open] + label_warnings + _check_split(dataset)
    return replace(
        dataset, notes=(*notes, *warnings), warnings=tuple(warnings), leaks=leaks, checklist=points
    )


def _leaks(dataset: Dataset, values: Matrix, is_category: np.ndarray, units: np.ndarray) -> tuple[str, ...]:
    """The features that give a part of the label away."""
    classes, numbers = dataset.task.parts(dataset.y)
    places: set[int] = set()
    if classes is not None:
        places.update(checks.leaking(values, is_category, classes, units))
    if numbers is not None:
        places.update(restating(values, is_category, numbers))
    return tuple(dataset.columns[place] for place in sorted(places))


def _studied(table: Table, roles: Roles, dataset: Dataset, rows: np.ndarray) -> tuple[Dataset, Study, int]:
    """With just the labelled `rows`, less any repeats to drop; and how many of those there were."""
    if not np.array_equal(rows, np.arange(table.n_rows)):
        dataset = dataset.take(rows)
    X = dataset.X
    values, is_category = (
        checks.as_array(X) if isinstance(X, pd.DataFrame) else (X, np.zeros(X.shape[1], bool))
    )
    _refuse_infinite(dataset, values)
    first, n_labelled = checks.first_copies(values), len(rows)
    if roles.drop_repeats and not roles.frequency:
        kept = np.flatnonzero(first == np.arange(n_labelled))
        dataset, rows, values, first = dataset.take(kept), rows[kept], values[kept], np.arange(len(kept))
    numbers = [name for name, category in zip(dataset.columns, is_category, strict=True) if not category]
    chosen = set(roles.normalised)
    measured = [name for name in numbers if name in chosen] if chosen else measurements(table, numbers)
    if roles.normalise != "none" and len(measured) < 2:
        raise InputError(
            "Normalising a sample needs two numeric features or more. Choose them, or switch it off."
        )
    study = Study(
        table,
        roles,
        rows,
        values,
        is_category,
        dataset.columns,
        measured,
        dataset.task,
        dataset.y,
        *dataset.strata(),
        dataset.ids,
        dataset.is_test,
        first,
        dataset.study,
    )
    return dataset, study, n_labelled - len(rows)


def _study_design(table: Table, roles: Roles) -> StudyDesign:
    batches = _texts(table, roles.batch, "no batch", numbered=False) if roles.batch else None
    times = times_of(table, roles.order) if roles.order else None
    return StudyDesign(_subjects(table, roles), batches, roles.leave_batch_out, times)


def _subjects(table: Table, roles: Roles) -> np.ndarray | None:
    name = roles.subject
    # Two files may each count their rows from 1.
    if name is None and roles.id is not None and roles.id != table.hints.get("id"):
        name = roles.id if table.column(roles.id).dropna().duplicated().any() else None
    if not name:
        return None
    subjects = _texts(table, name, "no subject, row ")
    # A subject who is in a matched set takes the whole set along.
    sets = [other for other in guesses.matched_sets(table) if other not in (name, *roles.features)]
    if not sets:
        return subjects
    together = replicates.joined(subjects, *(_texts(table, other, "no set, row ") for other in sets))
    return subjects[replicates.first_rows(together)]


def _counted_rows(table: Table, roles: Roles, is_labelled: np.ndarray) -> np.ndarray:
    """The labelled rows. Those of a frequency table come as often as their counts say."""
    rows = np.flatnonzero(is_labelled)
    if roles.frequency is None:
        return rows
    name, counts = quoted(roles.frequency), table.as_number(roles.frequency, [])[rows]
    is_count = np.isfinite(counts) & (counts >= 0) & (counts == np.floor(counts))
    if not is_count.all():
        raise InputError(
            f"The frequency {name} is not a whole number, 0 or more, in row {rows[~is_count][0] + 1:,}. "
            "Correct that cell. If the column holds weights, ignore it."
        )
    most = min(limits.ROWS, limits.CELLS // len(table.columns))
    if not 0 < counts.sum() <= most:
        raise InputError(
            f"The counts in {name} add up to {counts.sum():,.0f} rows, and a table of this width may have 1 "
            f"to {most:,}. Scale the counts to fit, or ignore that column."
        )
    return np.repeat(rows, counts.astype(int))


def _feature_columns(table: Table, roles: Roles, notes: list[str]) -> list[str]:
    reasons = left_out(table, roles)
    by_reason = defaultdict(list)
    for name, reason in reasons.items():
        by_reason[reason].append(name)
    omissions = [f"{listed(names)} ({reason})" for reason, names in by_reason.items() if reason != SPLIT]
    notes += [f"Left out {omission}." for omission in omissions]
    taken = {*(getattr(roles, role) for role in SINGLE_ROLES), *roles.ignored, *reasons}
    if roles.order in roles.features:
        taken.remove(roles.order)
    columns = [name for name in table.columns if name not in taken]
    if not columns:
        why = f" Left out: {'; '.join(omissions)}." if omissions else ""
        why += f" {quoted(roles.id)} is the ID." if roles.id else ""
        raise InputError(
            f"There is no usable column besides the label.{why} Add measurements, or change the roles."
        )
    kinds = column_kinds(table, roles)
    if yes_no := [name for name in columns if kinds[name] == "yes/no"]:
        notes.append(f"Read yes as 1 and no as 0 in {listed(yes_no)}.")
    padded = _zero_padded(table).difference(roles.categories)
    if codes := [name for name in columns if name in padded and kinds[name] == "category"]:
        notes.append(
            f"Read {listed(codes)} as categories, since numbers with leading zeros are usually codes. "
            "If they are amounts, change their type to number."
        )
    if dates := [name for name in columns if table.kinds[name] == "date" and kinds[name] != "category"]:
        notes.append(f"Read the dates in {listed(dates)} as days since 1970.")
    return columns


def _zero_padded(table: Table) -> set[str]:
    """The columns of three or more whole numbers that are text only because of leading zeros."""
    dtypes = table.frame.dtypes[~table.is_number]
    shared = {id(dtype.categories): dtype.categories for dtype in dtypes}
    padded = {
        key
        for key, levels in shared.items()
        if len(levels) > 2 and all(map(str.isdigit, levels)) and levels.str.fullmatch(r"0\d+").any()
    }
    return {name for name, dtype in dtypes.items() if id(dtype.categories) in padded}


def feature_types(table: Table, roles: Roles, columns: Iterable[str]) -> dict[str, str]:
    """How these columns reach a model: "number", "category", or "code" for numbers used as categories."""
    kinds = column_kinds(table, roles)
    return {
        name: "number"
        if kinds[name] not in ("category", "pair")
        else "code"
        if table.kinds[name] == "number"
        else "category"
        for name in columns
    }


def feature_frame(table: Table, types: Mapping[str, str], notes: list[str]) -> pd.DataFrame:
    """These columns in this order, each converted to its type."""
    in_matrix = {name: place for place, name in enumerate(table.matrix_columns) if name in types}
    frame = table.frame
    if table.matrix is not None and in_matrix:
        limits.check_shape(table.n_rows, len(types))
        dense = pd.DataFrame(table.matrix[:, list(in_matrix.values())].toarray(), columns=list(in_matrix))
        frame = pd.concat([dense, frame], axis=1)
    changed = {}
    for name, wanted in types.items():
        is_number = table.kinds[name] == "number"
        if wanted == "code" or is_number != (wanted == "number"):
            column = frame[name]
            if wanted != "category":
                column = pd.Series(table.as_number(name, notes))
            changed[name] = column if wanted == "number" else as_category(column)
    if changed:
        frame = pd.concat([frame.drop(columns=list(changed)), pd.DataFrame(changed)], axis=1)
    return frame[list(types)]


def feature_values(
    table: Table, types: Mapping[str, str], notes: list[str]
) -> tuple[pd.DataFrame | SparseMatrix, list[str]]:
    """The features and their names. A sparse table stays sparse unless a feature is a category."""
    if table.matrix is None or any(wanted != "number" for wanted in types.values()):
        return feature_frame(table, types, notes), list(types)
    places = [place for place, name in enumerate(table.matrix_columns) if name in types]
    others = {name: types[name] for name in table.frame.columns.tolist() if name in types}
    X = table.matrix[:, places]
    if others:
        X = scipy.sparse.hstack(
            [X, scipy.sparse.csr_matrix(feature_frame(table, others, notes).to_numpy())], format="csr"
        )
    return X, [*(table.matrix_columns[place] for place in places), *others]


def _texts(table: Table, name: str, if_missing: str, numbered: bool = True) -> np.ndarray:
    values = as_category(table.column(name))
    texts = np.append(values.categories.to_numpy(dtype=object), "")[values.codes]
    missing = np.flatnonzero(values.codes < 0)
    texts[missing] = [f"{if_missing}{row + 1}" for row in missing] if numbered else if_missing
    return texts


def row_ids(table: Table, name: str | None) -> np.ndarray:
    """The column `name` as text, or else the rows' numbers from 1."""
    return _texts(table, name, "row ") if name else np.arange(1, table.n_rows + 1).astype(str).astype(object)


def _test_rows(table: Table, split: str | None) -> np.ndarray:
    if split is None:
        return np.zeros(table.n_rows, dtype=bool)
    values = as_category(table.column(split))
    levels = [level.lower() for level in values.categories]
    flags = YES_NO | {"1": 1.0, "0": 0.0}
    if set(levels) <= set(flags):
        is_test = [bool(flags[level]) != ("train" in split.lower()) for level in levels]
    elif odd := sorted(set(levels) - TRAIN_WORDS - TEST_WORDS - VALIDATION_WORDS):
        raise InputError(
            f"The split column {quoted(split)} holds {listed(odd)}. "
            "It should hold train and test, or 0 and 1."
        )
    else:
        held_out = TEST_WORDS if TEST_WORDS & set(levels) else VALIDATION_WORDS
        is_test = [level in held_out for level in levels]
    return np.array([*is_test, False])[values.codes]


def _refuse_infinite(dataset: Dataset, values: Matrix) -> None:
    if isinstance(values, np.ndarray):
        infinite = np.isinf(values)
        rows, places = np.nonzero(infinite if infinite.any() else infinite[:0])
    else:
        entries = values.tocoo()
        rows, places = entries.row[np.isinf(entries.data)], entries.col[np.isinf(entries.data)]
    names = [dataset.columns[place] for place in np.unique(places)]
    if names:
        raise InputError(
            f"There are infinite values in {listed(names)}, first in sample {quoted(dataset.ids[rows[0]])}. "
            "Replace them, list their spelling as a missing-value marker, or ignore the column."
        )


def _role_notes(dataset: Dataset, roles: Roles) -> list[str]:
    notes = []
    if roles.id:
        notes.append(f"{quoted(roles.id)} is the ID, and not a feature.")
    if roles.split:
        notes.append(
            f"{quoted(roles.split)} holds out {counted(int(dataset.is_test.sum()), 'row')} for testing."
        )
    return notes


def _check_split(dataset: Dataset) -> list[str]:
    found = []
    if isinstance(dataset.X, pd.DataFrame) and dataset.is_test.any():
        blank = dataset.X.columns[dataset.X[dataset.is_test].isna().all()].tolist()
        if blank:
            found.append(
                f"No test row has a value for {listed(blank)}. Ignore it, or complete the test rows."
            )
    if dataset.subjects is not None:
        shared = set(dataset.subjects[dataset.is_test]) & set(dataset.subjects[~dataset.is_test])
        if shared:
            found.append(
                f"The subjects {listed(sorted(shared))} have both training and test rows, "
                "so the test error will look too good."
            )
    return found
