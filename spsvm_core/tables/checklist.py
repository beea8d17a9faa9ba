"""The checklist of a study's design: the flaws that can fake a marker, and what was done about each."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.tables import checks, guesses, replicates
from spsvm_core.tables.convert import number_text
from spsvm_core.tables.date_parts import dates_behind
from spsvm_core.tables.follow_up import outcome_columns
from spsvm_core.tables.missing_codes import codes_among, doubtful_codes, in_column, is_code
from spsvm_core.tables.normalising import WAYS, are_clinical
from spsvm_core.tables.numeric_label import far_out
from spsvm_core.tables.roles import Roles
from spsvm_core.tables.study import Study
from spsvm_core.wording import counted, figure_of, listed, quoted

UNDO = "Undo"


@dataclass(frozen=True)
class Remedy:
    title: str
    flag: str  # that does the same at the command line
    roles: Mapping[str, Any] = field(default_factory=dict)  # changes to `Roles`
    options: Mapping[str, Any] = field(default_factory=dict)  # changes to how the file is read


@dataclass(frozen=True)
class DesignPoint:
    topic: str
    text: str
    is_open: bool = False  # whether it may still move the result
    remedy: Remedy | None = None
    found: bool = True  # False where it is not worth a note of its own
    flatters: bool = True  # False for a flaw that rather makes the result worse

    @property
    def is_news(self) -> bool:
        return self.found and not self.is_open

    @property
    def is_undoable(self) -> bool:
        """Whether it tells of something that was done without asking."""
        return self.remedy is not None and self.remedy.title == UNDO

    @property
    def warning(self) -> str:
        return f"{self.text[:-1]} ({self.remedy.flag})." if self.remedy else self.text


def checklist(study: Study, leaks: Sequence[str], removed: int) -> tuple[DesignPoint, ...]:
    """`removed` counts the repeated rows that were left out."""
    return (
        *_leaks(study, leaks),
        *_order(study),
        *_dates(study),
        *_subjects(study),
        *_repeats(study, removed),
        *_weights(study),
        *_batches(study),
        *_totals(study),
        *_follow_up(study),
        *_codes(study),
        *_far_label(study),
        *_positive(study),
    )


def _as_feature(roles: Roles, role: str) -> dict[str, Any]:
    """The changes that take a role from its column."""
    return {role: None, "features": (*roles.features, getattr(roles, role))}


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


def _order(study: Study) -> Iterator[DesignPoint]:
    roles, times = study.roles, study.design.times
    if times is not None:
        text = (
            f"The rows are in time order by {quoted(roles.order)}, so each fold tests on rows later than "
            "those that it trains on."
        )
        if undated := int(np.isnan(times).sum()):
            text += f" The folds leave out {counted(undated, 'row')} without a time."
        yield DesignPoint("Time order", text, remedy=Remedy(UNDO, "--no-order", {"order": False}))
    elif study.confounded_time:
        yield DesignPoint(
            "Time order",
            f"The label changes with {quoted(study.confounded_time)} so sharply that the folds cannot go in "
            "time order. Whatever else changed at that time can pass for a marker.",
        )
    elif roles.order is False:
        remedy = Remedy("Look for a time order", "", {"order": None})
        yield DesignPoint("Time order", "The folds ignore time.", remedy=remedy, found=False)


def _dates(study: Study) -> Iterator[DesignPoint]:
    if added := dates_behind(study.columns):
        if study.table.options.date_parts:
            remedy = Remedy("Remove them", "", options={"date_parts": None})
            yield DesignPoint("Dates", f"The features include {listed(added)}.", remedy=remedy, found=False)
        return
    dates = [name for name in guesses.date_like(study.table) if study.table.kinds[name] == "date"]
    for name in sorted(dates, key=lambda name: name != study.roles.order)[:1]:
        text = f"The weekday, month and hour of {quoted(name)} can be features."
        remedy = Remedy("Add them", "--date-parts", options={"date_parts": (name,)})
        yield DesignPoint("Dates", text, remedy=remedy, found=False)


def _subjects(study: Study) -> Iterator[DesignPoint]:
    roles, subjects = study.roles, study.design.subjects
    if roles.subject is False:
        remedy = Remedy("Look for replicates", "", {"subject": None})
        yield DesignPoint(
            "Replicates", "Each row counts as a subject of its own.", remedy=remedy, found=False
        )
        return
    if subjects is None:
        yield DesignPoint("Replicates", "None were found, so each row is a subject of its own.", found=False)
        return
    first = replicates.first_rows(subjects)
    count, later = len(set(first)), int(np.argmax(first != np.arange(len(first))))
    such_as = f"such as {quoted(study.ids[first[later]])} and {quoted(study.ids[later])}"
    topic, sets = "Replicates", guesses.matched_sets(study.table, roles.label)
    if study.found_by == "ids":
        text = f"IDs {such_as} show that the rows come from {counted(count, 'subject')}."
    elif study.found_by:
        text = f"Rows {such_as} are {study.found_by}, so the rows count as {counted(count, 'subject')}."
    elif named := [name for name in sets if name not in roles.features]:
        topic, text = "Matched sets", f"{quoted(named[0])} names {count:,} matched sets, and is no feature."
    else:
        text = f"{quoted(roles.subject or roles.id)} names {counted(count, 'subject')}."
    undo = Remedy(UNDO, "--no-subject", {"subject": False})
    yield DesignPoint(topic, f"{text} The rows of each stay together in one fold.", remedy=undo)


def _repeats(study: Study, removed: int) -> Iterator[DesignPoint]:
    if removed:
        text = f"Left out {counted(removed, 'row')} that repeated an earlier row in every feature."
        yield DesignPoint("Repeated rows", text, remedy=Remedy("Put them back", "", {"drop_repeats": False}))
    elif study.found_by == "copies":
        repeats = int(np.count_nonzero(study.first_copies != np.arange(len(study.y))))
        yield DesignPoint(
            "Repeated rows",
            f"{counted(repeats, 'row repeats', 'rows repeat')} an earlier row in every feature. If they were "
            "entered twice, remove them.",
            remedy=Remedy("Remove the repeats", "--drop-repeats", {"drop_repeats": True}),
        )


def _weights(study: Study) -> Iterator[DesignPoint]:
    roles = study.roles
    if roles.frequency:
        yield DesignPoint(
            "Frequencies",
            f"Each row counts as often as {quoted(roles.frequency)} says, which makes "
            f"{counted(len(study.y), 'row')}.",
            remedy=Remedy(UNDO, "--feature", _as_feature(roles, "frequency")),
        )
    in_use = {*study.columns, roles.label, roles.frequency}
    if weights := [name for name in guesses.survey_weights(study.table) if name not in in_use]:
        ignored = tuple(name for name in roles.ignored if name not in weights)
        yield DesignPoint(
            "Survey weights",
            f"{listed(weights)} {'are survey weights' if weights[1:] else 'is a survey weight'}, and no "
            "feature. Rows count equally, so the figures describe this sample and not the population.",
            remedy=Remedy(UNDO, "--feature", {"features": (*roles.features, *weights), "ignored": ignored}),
        )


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
        text += "The labels are spread evenly enough over them. "
    if roles.leave_batch_out:
        remedy = Remedy("Use ordinary folds", "", {"leave_batch_out": False})
        yield DesignPoint("Batches", text + "Each fold tests on a batch that it has not seen.", remedy=remedy)
    elif study.task.fold_strata(study.y).names and (np.count_nonzero(counts, axis=0) < 2).any():
        yield DesignPoint(
            "Batches", text + "A class lies in one batch only, so no analysis can tell the two apart.", True
        )
    elif roles.order or not study.allows(replace(study.design, by_batch=True)):
        yield DesignPoint("Batches", text.strip(), together)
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
    if len(names) < checks.FEWEST_COUNTS or are_clinical(study.columns):
        return
    values = study.values
    if len(names) < len(study.columns):
        values = values[:, pd.Index(study.columns).get_indexer(pd.Index(names))]
    if (medians := checks.totals_by_class(values, study.strata)) is not None:
        high, low = (
            f"{figure_of(medians[k])} in {quoted(study.strata_names[k])}"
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
    if not (outcomes := outcome_columns(study.table, study.roles)):
        return
    caveat = "" if study.roles.event else " Censoring is ignored, except where the task is survival."
    if used := [name for name in outcomes if name in study.columns]:
        text = f"{listed(used)} looks like follow-up, which is known only after the outcome."
        yield DesignPoint("Follow-up", text + caveat, True)
    elif caveat:
        yield DesignPoint("Follow-up", f"{listed(outcomes)} is follow-up, and not a feature.{caveat}")


def _positive(study: Study) -> Iterator[DesignPoint]:
    if len(study.task.classes) == 2:
        text = f"{quoted(study.task.classes[1])} is the class to detect, which sensitivity refers to."
        yield DesignPoint("Positive class", text, found=False)


def _as_missing(title: str, study: Study, values: Sequence[tuple[str, str]]) -> Remedy:
    """Reads each of `values`, a column's name with a number in it, as missing."""
    markers = [in_column(name, value) for name, value in values]
    flags = " ".join(f"--missing {shlex.quote(marker)}" for marker in markers[:5])
    return Remedy(title, flags, options={"missing": (*study.table.options.missing, *markers)})


def _codes(study: Study) -> Iterator[DesignPoint]:
    table, label, suspects = study.table, str(study.roles.label), []
    if table.kinds[label] == "number" and table.column(label).nunique() > 2:
        values = table.column(label).to_numpy()[study.rows, None]
        suspects += [(label, code) for _, code in doubtful_codes(values)]
    if isinstance(study.values, np.ndarray):
        codes = doubtful_codes(study.values)
        suspects += [(study.columns[place], code) for place, code in codes if not study.is_category[place]]
    found = [
        (name, number_text(code))
        for name, code in suspects
        if code not in codes_among(table.options.not_missing, name)
    ]
    if found:
        places = ", ".join(f"{code} in {quoted(name)}" for name, code in found[:5])
        more = f" and {len(found) - 5:,} more" if found[5:] else ""
        yield DesignPoint(
            "Missing-value codes",
            f"Some values lie far from the rest and look like codes for a missing value: {places}{more}. "
            "They count as numbers unless you read them as missing.",
            True,
            _as_missing("Read as missing", study, found),
            flatters=False,
        )


def _far_label(study: Study) -> Iterator[DesignPoint]:
    """It may be real, and leaving it out would then flatter the figure. So the user decides."""
    table, label = study.table, str(study.roles.label)
    classes, numbers = study.task.parts(study.y)
    if classes is not None or numbers is None or not len(rows := far_out(numbers)):
        return
    values = table.as_number(label, [])[study.rows]
    kept = {*codes_among(table.options.not_missing, label), *(c for _, c in doubtful_codes(values[:, None]))}
    if not (texts := [number_text(value) for value in np.unique(values[rows]) if value not in kept]):
        return
    rest, remedy = np.delete(values, rows), _as_missing("Leave it out", study, [(label, x) for x in texts])
    yield DesignPoint(
        "Far-out label",
        f"{quoted(label)} is {' or '.join(texts)} in {'rows' if rows[1:].size else 'row'} "
        f"{listed(study.ids[rows])}, and otherwise runs from {rest.min():g} to {rest.max():g}. That alone "
        "decides the list and the error. If it is a slip, correct it or leave it out.",
        True,
        remedy if table.kinds[label] == "number" and all(map(is_code, texts)) else None,
        flatters=False,
    )
