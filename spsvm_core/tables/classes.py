"""A label column → classes."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from spsvm_core.documents import FORMER_GUESS, formerly_ordered
from spsvm_core.errors import InputError
from spsvm_core.tables.convert import as_category, number_text
from spsvm_core.tables.guesses import MOST_CLASSES
from spsvm_core.tables.levels import level_numbers, merged_spellings, renamed, spelling
from spsvm_core.tables.positive import rank
from spsvm_core.tables.table import Table
from spsvm_core.wording import counted, listed, quoted, unknown

if TYPE_CHECKING:
    from spsvm_core.tables.roles import Roles

_MANY_NUMBERS = 11  # one more than the digits


def found_classes(table: Table, roles: "Roles", notes: list[str]) -> pd.Categorical:
    """Each row's class before the user merges or drops any. `roles.label` is set."""
    assert roles.label is not None
    column = table.column(roles.label)
    if roles.threshold is not None:
        values, cut = table.as_number(roles.label, notes), number_text(roles.threshold)
        codes = np.where(np.isnan(values), -1, values >= roles.threshold)
        return pd.Categorical.from_codes(codes, [f"{roles.label} < {cut}", f"{roles.label} ≥ {cut}"])
    _refuse_measurement(roles.label, column)
    labels = as_category(column)
    if roles.merge_spellings:
        labels = merged_spellings(labels, roles.label, notes)
    steps = ordered_answers(table, roles.label)
    return labels.reorder_categories(sorted(labels.categories, key=steps.__getitem__)) if steps else labels


def ordered_answers(table: Table, name: str) -> dict[str, float]:
    """The number of each answer, if the column holds three or more, and all have their place in an order."""
    if table.kinds[name] != "category":
        return {}
    levels = table.column(name).cat.categories
    steps = level_numbers(levels, table.format(name).labels)
    return steps if len(steps) == len(levels) and len(set(steps.values())) > 2 else {}


def is_too_varied(column: pd.Series) -> bool:
    """Whether a column has too many different values to be classes."""
    distinct, numeric = column.nunique(), column.dtype.kind == "f"
    fractional = numeric and (np.floor(column) < column).any()
    return bool(
        distinct > (MOST_CLASSES if numeric else 4 * MOST_CLASSES)
        or (distinct > 10 and (fractional or distinct > column.count() / 2))
    )


def _refuse_measurement(name: str, column: pd.Series) -> None:
    if is_too_varied(column):
        ways = "Cut it into two classes at a threshold, use regression, or choose"
        remedy = ways if column.dtype.kind == "f" else "Choose"
        raise InputError(
            f"The label {quoted(name)} has {column.nunique():,} different values, too many for classes. "
            f"{remedy} another column."
        )


def _find(name: str, classes: list[str]) -> str:
    matches = [name] if name in classes else [known for known in classes if spelling(known) == spelling(name)]
    if not matches:
        raise unknown("class", name, classes)
    return matches[0]


def make_classes(table: Table, roles: "Roles", notes: list[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's position among the classes (-1 to leave it out), and the classes, the positive one last."""
    if roles.log_label:
        raise InputError(
            f"Only a regression can predict the logarithm of the label {quoted(roles.label)}. Ask for "
            "regression (--task regression), or leave the logarithm out."
        )
    labels = found_classes(table, roles, notes)
    found, unlabelled = labels.categories.tolist(), int((labels.codes < 0).sum())
    if unlabelled:
        notes.append(f"Left out {counted(unlabelled, 'row')} with no label.")
    known = {spelling(name): name for name in found} if roles.merge_spellings else {}
    changes: dict[str, str | None] = {
        _find(old, found): known.get(spelling(new), new) for old, new in roles.merged
    }
    if merges := [f"{quoted(old)} as {quoted(new)}" for old, new in changes.items() if old != new]:
        notes.append(f"Counted the class {', '.join(merges)}.")
    if dropped := [_find(name, found) for name in roles.dropped]:
        changes |= dict.fromkeys(dropped)
        notes.append(
            f"Left out {counted(int(labels.isin(dropped).sum()), 'row')} labelled {listed(dropped)}."
        )
    for via in list(changes):  # a class that joined another follows it wherever that goes
        changes = {old: changes[via] if new == via else new for old, new in changes.items()}
    labels = renamed(labels, changes).remove_unused_categories()
    classes = labels.categories.tolist()
    if len(classes) < 2:
        has = f"only one class, {quoted(classes[0])}" if classes else "no values"
        remedy = "Keep two classes or more" if changes else "Choose another column"
        remedy = "Choose a threshold within its range" if roles.threshold is not None else remedy
        raise InputError(
            f"The label {quoted(roles.label)} has {has}, so there is nothing to tell apart. {remedy}."
        )
    if len(classes) >= _MANY_NUMBERS and roles.task == "auto" and table.kinds[str(roles.label)] == "number":
        notes.append(
            f"Each of the {len(classes)} numbers in {quoted(roles.label)} is a class of its own. If they are "
            "amounts, predict the label as a number (--task regression)."
        )
    if roles.positive == FORMER_GUESS:
        classes = formerly_ordered(classes)
    elif roles.positive is not None:
        positive = _find(roles.positive, classes)
        if len(classes) > 2:
            raise InputError(
                f"A positive class needs two classes, and there are {len(classes)}. Merge or drop the others."
            )
        classes.sort(key=lambda name: name == positive)
    elif len(classes) == 2 and roles.threshold is None:
        classes.sort(key=rank)
    return labels.reorder_categories(classes).codes.astype(int), tuple(classes)
