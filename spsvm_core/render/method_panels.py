"""The tables under the Method view's charts."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.setup import Setup
from spsvm_core.selection.model import Step
from spsvm_core.summary.charts.live import Panel, Row
from spsvm_core.summary.selection import copy_notes, swaps
from spsvm_core.summary.task import summary_of

MOST_ROWS = 50
MOST_MEMBERS = 25
MOST_CHANGES = 25
ZEROED = "zeroed by the 1-norm"


def _signed(weights: np.ndarray) -> list[str]:
    return [f"{weight:+.3g}".replace("-", "−") if weight else "0" for weight in weights]


def _dense(step: Step, n_columns: int, *, pruned: bool = False) -> np.ndarray:
    """(d, 1) or (d, K)."""
    predictor = step.pruned if pruned and step.pruned is not None else step.predictor
    weights = np.zeros((n_columns, len(predictor.coef)))
    weights[predictor.columns] = predictor.coef.T
    return weights


def _row(
    setup: Setup,
    name: str,
    columns: Sequence[int],
    weights: np.ndarray,
    marks: dict[int, str],
    extra: list[str],
) -> Row:
    def title(column: int) -> str:
        return str(setup.column_names[column]) + (f" ({marks[column]})" if column in marks else "")

    zeroed = {column for column in columns if marks.get(column) == ZEROED}
    if len(columns) == 1 and setup.preprocessor.sources_[columns[0]] == name:
        return Row(
            [
                str(setup.column_names[columns[0]]) if zeroed else title(columns[0]),
                *_signed(weights[columns[0]]),
                *extra,
            ]
        )
    by_size = sorted(columns, key=lambda column: (column in zeroed, -np.abs(weights[column]).sum()))
    blank = [""] * len(extra)
    members = [[title(c), *_signed(weights[c]), *blank] for c in by_size[:MOST_MEMBERS]]
    if rest := by_size[MOST_MEMBERS:]:
        gone = f", {count:,} of them {ZEROED}" if (count := len(zeroed.intersection(rest))) else ""
        members.append([f"and {len(rest):,} more{gone}", *[""] * weights.shape[1], *blank])
    totals = [f"±{total:.3g}" for total in np.abs(weights[list(columns)]).sum(axis=0)]
    return Row([name, *totals, *extra], members)


def _marked(row: Row, mark: str) -> Row:
    return replace(row, cells=[row.cells[0] + mark, *row.cells[1:]])


def selected_panel(exploration: Exploration, true_features: Collection[str] | None) -> Panel:
    setup = exploration.setup
    sources, groups = setup.preprocessor.sources_, list(setup.layout.groups.values())
    rows, footers = [], []
    for index, point in enumerate(exploration.points):
        weights = _dense(point.step, len(sources))
        step, (came, _) = point.step, swaps(point.step)
        sizes, swapped_in = step.predictor.sizes(len(sources)), set(came.tolist())
        unretrained = np.abs(_dense(point.step, len(sources), pruned=True)).sum(axis=1)
        zeroed = (unretrained <= 1e-7 * unretrained.max()) & (setup.model.norm == 1)
        marks = {curve.column: curve.kind for curve in step.predictor.curves}
        if step.proposed is None:
            marks = dict.fromkeys(
                np.intersect1d(np.flatnonzero(zeroed), step.predictor.columns).tolist(), ZEROED
            )
        frequencies = exploration.fold_frequencies(index) if index < len(exploration.curve) else None
        ranked = sorted(point.step.selected, key=lambda group: -sum(sizes[i] for i in groups[group]))
        step_rows = []
        for group in ranked[:MOST_ROWS]:
            folds = len(exploration.folds)
            extra = ["…" if frequencies is None else f"{round(frequencies[group] * folds)} of {folds}"]
            if true_features is not None:
                extra.append(
                    "✓ found" if any(s in true_features for s in sources[groups[group]]) else "✗ false"
                )
            columns = setup.columns_of(groups[group], step.predictor)
            row = _row(setup, setup.group_names[group], columns, weights, marks, extra)
            step_rows.append(_marked(row, " ◆") if group in swapped_in else row)
        if kept := setup.layout.always_keep:
            curved = {column: mark for column, mark in marks.items() if mark != ZEROED}
            blank = [""] * (1 if true_features is None else 2)
            step_rows.append(
                _row(setup, "Always kept", setup.columns_of(kept, step.predictor), weights, curved, blank)
            )
        rows.append(step_rows)
        footers.append(_selected_footer(setup, point.step, true_features))
    by_class = summary_of(setup.task).score_names
    by_class = by_class if len(by_class) > 1 else ["Weight"]
    header = [setup.noun.capitalize(), *by_class, "Folds", *([] if true_features is None else ["Truth"])]
    numeric = range(1, len(by_class) + 2)
    return Panel(
        f"Selected {setup.noun}s",
        header,
        rows,
        footers,
        columns=5 if len(by_class) < 4 else 12,
        numeric=numeric,
    )


def _selected_footer(setup: Setup, step: Step, true_features: Collection[str] | None) -> str:
    parts = []
    if len(step.selected) > MOST_ROWS:
        parts.append(f"The largest {MOST_ROWS} of {len(step.selected):,}; the Export page has them all.")
    if true_features is not None:
        held = [i for group in step.selected for i in setup.layout.groups[setup.group_names[group]]]
        missed = sorted(
            set(true_features).difference(setup.preprocessor.sources_[held + setup.layout.always_keep])
        )
        more = f" and {len(missed) - 6} more" if len(missed) > 6 else ""
        parts.append(f"Missed: {', '.join(missed[:6])}{more}." if missed else "No true feature is missed.")
    targets = summary_of(setup.task).score_names
    target = targets[0] if len(targets) == 1 else "its class"
    parts.append(f"A positive weight counts towards {target}. Folds: how many also selected it.")
    if len(swaps(step)[0]):
        parts.append(f"◆ was not in the list of {setup.method.title}.")
    if step.predictor.curves:
        parts.append("A curve's weight is its overall slope.")
    return " ".join([*parts, *copy_notes(setup, step)])


def changes_panel(exploration: Exploration) -> Panel:
    names, rows, footers = exploration.setup.group_names, [], []
    before = np.zeros(0, dtype=int)
    for point in exploration.points:
        entered, left = np.setdiff1d(point.step.selected, before), np.setdiff1d(before, point.step.selected)
        step_rows = [Row([names[group], "+ entered"]) for group in entered[:MOST_CHANGES]]
        rows.append(step_rows + [Row([names[group], "− left"]) for group in left[:MOST_CHANGES]])
        changed = len(entered) or len(left)
        footers.append(
            f"{len(entered):,} entered, {len(left):,} left." if changed else "The same as one step back."
        )
        before = point.step.selected
    header = [exploration.setup.noun.capitalize(), "Change"]
    return Panel("What changed at this step", header, rows, footers, columns=3, numeric=[1])
