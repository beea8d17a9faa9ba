"""A table's labelled rows as a study, and the guesses about which of them depend on which."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.frames import Matrix
from spsvm_core.tables import replicates, time_order
from spsvm_core.tables.convert import as_category
from spsvm_core.tables.follow_up import outcome_columns
from spsvm_core.tables.roles import Roles, naming_column
from spsvm_core.tables.study_design import StudyDesign
from spsvm_core.tables.table import Table
from spsvm_core.tasks import Task

_USUAL_FOLDS = 5
_CLASSES_FOLLOWED = 5


@dataclass(frozen=True, eq=False)
class Study:
    """The labelled rows of a table, before any normalisation."""

    table: Table
    roles: Roles  # complete
    rows: np.ndarray  # of the table
    values: Matrix
    is_category: np.ndarray
    columns: Sequence[str]
    measurements: Sequence[str]  # the columns that are normalised, or would be
    task: Task
    y: np.ndarray
    strata: np.ndarray  # each row's class, or its band of a numeric label
    strata_names: Sequence[str]
    ids: np.ndarray
    is_test: np.ndarray
    first_copies: np.ndarray
    design: StudyDesign
    found_by: replicates.Evidence | None = None  # what showed replicates that no column names
    confounded_time: str | None = None  # a column that the label follows, but that cannot order the folds

    def against_label(self, column: str) -> pd.DataFrame:
        """The rows of each stratum at each value of a column."""
        values = as_category(self.table.column(column))[self.rows]
        known = values.codes >= 0
        counts = np.zeros((len(values.categories), len(self.strata_names)), int)
        np.add.at(counts, (values.codes[known], self.strata[known]), 1)
        frame = pd.DataFrame(counts, values.categories.rename(column), list(self.strata_names))
        return frame.loc[counts.any(axis=1), counts.any(axis=0)]

    def allows(self, design: StudyDesign) -> bool:
        """Whether the training rows can be split by batch or by time, as `design` asks."""
        train = ~self.is_test
        try:
            design.take(train).fixed_folds(*self.task.fold_strata(self.y[train]), _USUAL_FOLDS)
        except InputError:
            return False
        return True


def with_guessed_design(study: Study) -> Study:
    """With the replicates and the time order that the rows show, unless the roles settle them."""
    roles = study.roles
    # The rows that one count stands for are copies, but of different people.
    finds_replicates = roles.subject is not False and not roles.frequency
    if finds_replicates and study.design.subjects is None and naming_column(study.table, roles):
        found = replicates.by_ids(study.ids, study.values, study.strata)
        study = _with_subjects(study, found, "ids")
    if roles.order is None and not roles.leave_batch_out:
        study = _with_order(study)
    elif study.design.times is not None:
        study = replace(study, design=_in_order(study, study.design.times))
    # In a series, neighbours are alike too, and the folds already keep them apart.
    if finds_replicates and study.design.times is None:
        study = _with_copies(study)
    return study


def _with_subjects(study: Study, found: np.ndarray | None, evidence: replicates.Evidence) -> Study:
    if found is None:
        return study
    known = study.design.subjects
    found = found if known is None else replicates.joined(known, found)
    if not replicates.each_class_has_several(found, study.strata):
        return study
    subjects = study.ids[replicates.first_rows(found)]
    return replace(
        study, design=replace(study.design, subjects=subjects), found_by=study.found_by or evidence
    )


def _with_copies(study: Study) -> Study:
    n_rows, known = len(study.y), study.design.subjects
    copies = replicates.exact_copies(study.values, study.first_copies)
    if known is None and isinstance(study.values, np.ndarray):
        distinct = np.flatnonzero(study.first_copies == np.arange(n_rows))
        values = study.values[:, ~study.is_category] if study.is_category.any() else study.values
        values = values if len(distinct) == n_rows else values[distinct]
        batches = study.design.take(distinct).batches
        if (near := replicates.near_copies(values, study.strata[distinct], batches)) is not None:
            near = near[distinct.searchsorted(study.first_copies)]
            if replicates.could_move_the_figure(near, len(study.columns)):
                return _with_subjects(study, near, "near-copies")
    if known is not None:  # copies within one subject are together already
        copies = np.where(known[copies] == known, np.arange(n_rows), copies)
    matters = replicates.could_move_the_figure(copies, len(study.columns))
    return _with_subjects(study, copies if matters else None, "copies")


def _with_order(study: Study) -> Study:
    roles, subjects, train = study.roles, study.design.subjects, ~study.is_test
    classes, numbers = study.task.parts(study.y[train])
    # Who enters a cohort late is followed briefly, so a time to an event always follows its neighbours.
    if np.count_nonzero(train) < time_order.FEWEST_ROWS or (classes is not None and numbers is not None):
        return study
    labels = [study.y[train]] if classes is None else _largest_classes(classes)
    taken = {roles.label, roles.subject, roles.frequency, *roles.categories}
    taken.update(outcome_columns(study.table, roles))
    for name, times in time_order.time_columns(study.table, taken, subjects is not None):
        design = _in_order(study, times[study.rows])
        # The rows that one count stands for would be one another's neighbours.
        known = (replace(design, subjects=study.rows) if roles.frequency else design).take(train)
        if any(_follows_time(y, known) for y in labels):
            if study.allows(design):
                return replace(study, design=design, roles=replace(roles, order=name))
            study = replace(study, confounded_time=name)
    return study


def _in_order(study: Study, times: np.ndarray) -> StudyDesign:
    series = time_order.series_of(study.table, study.rows, times, study.roles.label)
    return replace(study.design, times=times, series=series)


def _follows_time(label: np.ndarray, design: StudyDesign) -> bool:
    """A subject's own past does not count, as no fold has it on both sides."""
    assert design.times is not None
    if time_order.follows_its_neighbours(label, design.times, design.subjects):
        return True
    if design.series is None or design.subjects is not None:
        return False
    return time_order.follows_its_own_past(label, design.times, design.series)


def _largest_classes(classes: np.ndarray) -> list[np.ndarray]:
    """Who is in each. The smallest class is implied by the others."""
    by_size = np.argsort(-np.bincount(classes), kind="stable")
    return [classes == k for k in by_size[:-1][:_CLASSES_FOLLOWED]]
