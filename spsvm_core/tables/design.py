"""The checklist of a study's design: the flaws that can fake a marker, and what was done about each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from spsvm_core.tables import checks, guesses
from spsvm_core.tables.convert import as_category, number_text
from spsvm_core.tables.normalising import WAYS
from spsvm_core.tables.roles import Roles
from spsvm_core.tables.table import Table
from spsvm_core.wording import counted, figure_of, listed, quoted


@dataclass(frozen=True)
class Remedy:
    title: str
    flag: str  # that does the same at the command line
    roles: Mapping[str, Any] = field(default_factory=dict)  # changes to `Roles`
    missing: tuple[str, ...] = ()  # more missing-value markers to read the file with


@dataclass(frozen=True)
class DesignPoint:
    topic: str
    text: str
    is_open: bool = False  # whether it may still make the result look better than it is
    remedy: Remedy | None = None
    found: bool = True  # False where it is not worth a note of its own

    @property
    def is_news(self) -> bool:
        return self.found and not self.is_open

    @property
    def warning(self) -> str:
        return f"{self.text[:-1]} ({self.remedy.flag})." if self.remedy else self.text


@dataclass(frozen=True, eq=False)
class Study:
    """The labelled rows of a table, before any normalisation."""

    table: Table
    roles: Roles  # complete
    rows: np.ndarray  # of the table
    values: np.ndarray | sparse.csr_matrix
    is_category: np.ndarray
    columns: Sequence[str]
    measurements: Sequence[str]  # the columns that are normalised, or would be
    y: np.ndarray
    classes: Sequence[str]
    ids: np.ndarray
    subjects: np.ndarray | None
    first_copies: np.ndarray
    is_banded: bool = False  # `y` and `classes` are the bands of a numeric label

    def against_label(self, column: str) -> pd.DataFrame:
        """The rows of each class at each value of a column."""
        values = as_category(self.table.column(column))[self.rows]
        known = values.codes >= 0
        counts = np.zeros((len(values.categories), len(self.classes)), int)
        np.add.at(counts, (values.codes[known], self.y[known]), 1)
        frame = pd.DataFrame(counts, values.categories.rename(column), list(self.classes))
        return frame.loc[counts.any(axis=1), counts.any(axis=0)]


def checklist(study: Study, leaks: Sequence[str], removed: int) -> tuple[DesignPoint, ...]:
    """`removed` counts the repeated rows that were left out."""
    parts = (_leaks(study, leaks), _subjects(study), _repeats(study, removed), _batches(study))
    return tuple(
        point
        for part in (*parts, _totals(study), _follow_up(study), _codes(study), _positive(study))
        for point in part
    )


def _leaks(study: Study, leaks: Sequence[str]) -> Iterator[DesignPoint]:
    if leaks:
        kept = tuple(name for name in study.roles.features if name not in set(leaks))
        changes = {"ignored": tuple(sorted({*study.roles.ignored, *leaks})), "features": kept}
        yield DesignPoint(
            "Label leaks",
            f"{listed(leaks)} {'each give' if leaks[1:] else 'gives'} the label away, fully or nearly. "
            "Ignore a column that restates the outcome or marks a batch, or the error will look too good.",
            True,
            Remedy("Ignore them" if leaks[1:] else "Ignore it", "--ignore", changes),
        )


def _subjects(study: Study) -> Iterator[DesignPoint]:
    if study.subjects is not None:
        name, subjects = (
            quoted(study.roles.subject or study.roles.id),
            counted(len(set(study.subjects)), "subject"),
        )
        yield DesignPoint(
            "Replicates", f"{name} names {subjects}. The rows of each stay together in one fold."
        )
        return
    distinct = np.flatnonzero(study.first_copies == np.arange(len(study.y)))[:3000]
    if isinstance(study.values, np.ndarray):
        numbers = np.flatnonzero(~study.is_category)
        values = study.values[np.ix_(distinct, numbers[:: max(1, len(numbers) // 500)])]
        if len(pairs := distinct[checks.near_copies(values, np.bincount(study.y).min())]):
            first, second = map(quoted, study.ids[pairs[0]])
            yield DesignPoint(
                "Replicates",
                f"Many rows are near-copies of another, such as rows {first} and {second}. If they are "
                "replicates, the error will look too good: make a column that names them the subject.",
                True,
            )
            return
    yield DesignPoint("Replicates", "No ID repeats, so each row counts as a subject of its own.", found=False)


def _repeats(study: Study, removed: int) -> Iterator[DesignPoint]:
    first = study.first_copies
    # Copies within one subject stay in one fold.
    units = np.arange(len(first)) if study.subjects is None else study.subjects
    if len(repeats := np.flatnonzero(units[first] != units)):
        pairs = ", ".join(
            f"{quoted(study.ids[row])} repeats {quoted(study.ids[first[row]])}" for row in repeats[:3]
        )
        yield DesignPoint(
            "Repeated rows",
            f"{counted(len(repeats), 'row repeats', 'rows repeat')} an earlier row in every feature: {pairs}"
            f"{' and so on' if len(repeats) > 3 else ''}. A copy in another fold makes the error look too "
            "good, so remove them unless they are different samples.",
            True,
            Remedy("Remove the repeats", "--drop-repeats", {"drop_repeats": True}),
        )
    elif removed:
        text = f"Left out {counted(removed, 'row')} that repeated an earlier row in every feature."
        yield DesignPoint("Repeated rows", text, remedy=Remedy("Put them back", "", {"drop_repeats": False}))


def _batches(study: Study) -> Iterator[DesignPoint]:
    roles = study.roles
    if roles.batch is None:
        sites = guesses.site_like(study.table, study.columns)
        for name in sites[:1]:
            together = checks.go_together(study.against_label(name).to_numpy())
            said = "goes with the label, and may" if together else "may"
            text = f"{quoted(name)} {said} mark a batch. It is a feature unless you make it the batch."
            kept = tuple(other for other in roles.features if other != name)
            yield DesignPoint(
                "Batches",
                text,
                together,
                Remedy("Make it the batch", "--batch", {"batch": name, "features": kept}),
            )
        if not sites:
            yield DesignPoint(
                "Batches", "No column marks a batch, so batch effects were not checked.", found=False
            )
        return
    counts = study.against_label(roles.batch)
    together = checks.go_together(counts.to_numpy())
    text = f"{quoted(roles.batch)} marks {counted(len(counts), 'batch', 'batches')} and is not a feature. "
    if together:
        shares = counts.div(counts.sum(axis=1), axis=0)
        name = (shares.max() - shares.min())[::-1].idxmax()
        high, low = shares[name].idxmax(), shares[name].idxmin()
        text += (
            f"It goes with the label: {quoted(name)} is {shares[name][high]:.0%} of {quoted(high)} and "
            f"{shares[name][low]:.0%} of {quoted(low)}, so a batch effect can pass for a marker. "
        )
    else:
        text += f"The {'labels' if study.is_banded else 'classes'} are spread evenly enough over them. "
    if roles.leave_batch_out:
        remedy = Remedy("Use ordinary folds", "", {"leave_batch_out": False})
        yield DesignPoint("Batches", text + "Each fold tests on a batch that it has not seen.", remedy=remedy)
    elif not study.is_banded and (np.count_nonzero(counts, axis=0) < 2).any():
        yield DesignPoint(
            "Batches", text + "A class lies in one batch only, so no analysis can tell the two apart.", True
        )
    else:
        remedy = Remedy("Leave one batch out", "--leave-batch-out", {"leave_batch_out": True})
        yield DesignPoint(
            "Batches",
            text + "Test on one batch at a time to see." if together else text.strip(),
            together,
            remedy,
        )


def _totals(study: Study) -> Iterator[DesignPoint]:
    how, names = study.roles.normalise, study.measurements
    if how != "none":
        over = f"{counted(len(names), 'column')}: {listed(names, 3)}"
        yield DesignPoint("Sample totals", f"Normalised each sample to {WAYS[how]}, over {over}.")
        return
    if len(names) < checks.FEWEST_COUNTS:
        return
    values = study.values
    if len(names) < len(study.columns):
        values = values[:, pd.Index(study.columns).get_indexer(pd.Index(names))]
    if (medians := checks.totals_by_class(values, study.y)) is not None:
        high, low = (
            f"{figure_of(medians[k])} in {quoted(study.classes[k])}"
            for k in map(int, (medians.argmax(), medians.argmin()))
        )
        yield DesignPoint(
            "Sample totals",
            f"The row totals go with the label: their median is {high} and {low}. If that is "
            "sequencing depth or loading, every column will look like a marker, so normalise each "
            "sample.",
            True,
            Remedy("Use counts per million", "--normalise cpm", {"normalise": "cpm"}),
        )


def _follow_up(study: Study) -> Iterator[DesignPoint]:
    if not (times := guesses.follow_up_times(study.table, study.roles.label)):
        return
    caveat = "Censoring is ignored: someone who was followed only briefly counts as having no event."
    if used := [name for name in times if name in study.columns]:
        text = f"{listed(used)} looks like follow-up time, which is known only after the outcome. {caveat}"
        yield DesignPoint("Follow-up time", text, True)
    else:
        yield DesignPoint("Follow-up time", f"{listed(times)} is follow-up time, and not a feature. {caveat}")


def _positive(study: Study) -> Iterator[DesignPoint]:
    if len(study.classes) == 2 and not study.is_banded:
        text = f"{quoted(study.classes[1])} is the class to detect, which sensitivity refers to."
        yield DesignPoint("Positive class", text, found=False)


def _codes(study: Study) -> Iterator[DesignPoint]:
    if not isinstance(study.values, np.ndarray):
        return
    found = [
        (study.columns[column], number_text(code))
        for column, code in checks.suspicious_codes(study.values)
        if not study.is_category[column] and number_text(code) not in study.table.options.not_missing
    ]
    if found:
        codes = tuple(dict.fromkeys(code for _, code in found))
        places = ", ".join(f"{code} in {quoted(name)}" for name, code in found[:5])
        more = f" and {len(found) - 5:,} more" if found[5:] else ""
        yield DesignPoint(
            "Missing-value codes",
            f"Some values lie far from the rest and look like codes for a missing value: {places}{more}. "
            "They count as numbers unless you read them as missing.",
            True,
            Remedy("Read as missing", " ".join(f"--missing={code}" for code in codes), missing=codes),
        )
