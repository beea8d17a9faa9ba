"""A comparison of methods, or of two pinned settings, in words."""

from typing import Any

from spsvm_core.analysis.comparison import OURS, Comparison, titles
from spsvm_core.analysis.exploration import GAP_TOLERANCE
from spsvm_core.analysis.leaderboard import CURRENT_MARK, Leaderboard, LeaderboardRow, Pinned
from spsvm_core.analysis.tuning import is_planned
from spsvm_core.errors import InputError
from spsvm_core.validation.significance import TEST_TITLES, Difference, differences
from spsvm_core.wording import counted, figure_of


def count_text(count: float) -> str:
    """A number of features, which may be a mean over the folds."""
    return f"{count:,.1f}".removesuffix(".0")


def chance_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def gap_sentence(difference: Difference, comparison: Comparison) -> str:
    claim = "is more than chance would give" if difference.is_significant else "could be chance"
    return f"The gap {claim} ({chance_text(difference.p)}, {TEST_TITLES[comparison.test]})."


def verdict(board: Leaderboard) -> tuple[str, str]:
    """Who wins, and the figures behind that. There must be a row."""
    running = [row for row in board.rows if not row.over_budget]
    if not running:
        return "None of these methods keeps within the budget.", "Raise it, or add a method that selects."
    best = running[0]
    if best.error >= board.baseline - 1e-12:
        return (
            f"No method does better than {board.fits.setup.task.guess}.",
            f"That has {board.measure.text(board.baseline)} {board.measure.name}, "
            f"and {best.title} {_figures(board, best)}.",
        )
    # The contest is between ν-SP-SVM and the rest, where both take part.
    opponents = [row for row in running if (row.name in OURS) != (best.name in OURS)] or running[1:]
    if not opponents:
        return f"{best.title} has {_figures(board, best)}.", "Add a method to compare it with."
    other = opponents[0]
    detail = f"It has {_figures(board, best)}, against {_figures(board, other)} for {other.title}."
    if other.error - best.error < 1e-12:
        figures = dict.fromkeys(_figures(board, row) for row in (best, other))
        return f"{best.title} and {other.title} are level.", f"They have {' and '.join(figures)}."
    difference = board.differences[board.rows.index(best)][board.rows.index(other)]
    beats_ours = other.name in OURS and best.name not in OURS
    headline = f"{best.title} {'beats ν-SP-SVM' if beats_ours else 'wins'} here"
    if difference.points < 1:
        headline += ", but not clearly"
    return f"{headline}.", f"{detail} {gap_sentence(difference, board.comparison)}"


def _figures(board: Leaderboard, row: LeaderboardRow) -> str:
    noun = board.fits.setup.noun + ("" if row.count == 1 else "s")
    cost = "" if row.price is None else f" for {figure_of(row.price)}"
    return f"{board.measure.text(row.error)} {board.measure.name} with {count_text(row.count)} {noun}{cost}"


def picking_note(board: Leaderboard) -> str | None:
    """Explains the asterisk."""
    if not any(row.picked == "same-folds" for row in board.rows):
        return None
    return (
        "Methods marked * are scored where they did best on these same folds, which flatters them. "
        "Fix a budget, or nest the choice, for errors that can be quoted."
    )


def current_note(board: Leaderboard, own_budget: float | None) -> str | None:
    """Explains the star. `own_budget` is that of the user's own model."""
    if all(row.name != board.current for row in board.rows):
        return None
    note = f"{CURRENT_MARK} is the method of your current model."
    if own_budget is None or own_budget != board.comparison.keep or is_planned(board.analysis):
        return note
    return f"{note} Your budget was chosen on these same folds, which favours that method a little."


def remarks(board: Leaderboard) -> list[str]:
    """What a reader of the comparison's table must be told."""
    setup, model, notes = board.fits.setup, board.analysis.model, []
    if any(row.over_budget for row in board.rows):
        notes.append("Methods over the budget are listed last, for reference, and cannot win.")
    if board.comparison.nested:
        notes.append("Where a point had to be picked, each fold picked its own from its training rows alone.")
    is_ours = model.method == setup.model.method and any(row.name in OURS for row in board.rows)
    if is_ours and (model.C, model.C_prime) != (None, None):
        notes.append(
            f"The {setup.model.norm}-norm ν-SP-SVM uses your C and C′, and the others their defaults. "
            "If you tuned them on these rows, that flatters it."
        )
    if not setup.model.refit:
        notes.append("Retraining is off, so the methods that have weights of their own predict with those.")
    if board.comparison.test == "t":
        notes.append("The uncorrected t-test finds too many differences, since folds share training rows.")
    if board.comparison.test == "mcnemar":
        notes.append(
            "McNemar's test counts every row once and alike, so it knows nothing of class weights, "
            "subjects or repeats."
        )
    for row in board.rows:
        if loose := sum(not (outcome.gap or 0) <= GAP_TOLERANCE for outcome in row.scored):
            notes.append(f"{row.title}: {counted(loose, 'scored fit')} could not be proved optimal.")
    return notes


def skip_notes(board: Leaderboard) -> list[str]:
    """One for each reason."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in board.fits.skipped.items():
        by_reason.setdefault(reason, []).append(titles()[name])
    return [f"Skipped {', '.join(names)}. {reason}" for reason, names in by_reason.items()]


def table(board: Leaderboard) -> dict[str, list[str]]:
    """As people read it, column by column."""
    rows, setup, text = board.rows, board.fits.setup, board.measure.text
    marks = ["*" if row.picked == "same-folds" else "" for row in rows]
    columns = {
        "Method": [row.title for row in rows],
        board.measure.title: [
            f"{text(row.error)} ± {board.measure.difference_text(row.spread).removesuffix('%')}{mark}"
            for row, mark in zip(rows, marks, strict=True)
        ],
        "Held out": [text(row.held_out_error) for row in rows if row.held_out_error is not None],
        f"{setup.noun.capitalize()}s": [count_text(row.count) + " (over)" * row.over_budget for row in rows],
        "Price": [figure_of(row.price) for row in rows if row.price is not None],
        "Score": [f"{score:g}" for score in board.scores],
        "Time": [f"{row.seconds:.2f} s" for row in rows],
    }
    return {name: cells for name, cells in columns.items() if cells}


def table_lines(board: Leaderboard) -> list[str]:
    """The comparison's table, aligned for a terminal."""
    columns = [[name, *cells] for name, cells in table(board).items()]
    widths = [max(map(len, column)) for column in columns]
    return [
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])
        for line in zip(*columns, strict=True)
    ]


def require_rows(board: Leaderboard) -> None:
    """Refuses a comparison in which no method could run, with each one's reason."""
    if not board.rows:
        raise InputError(" ".join(["No method can run on these data.", *skip_notes(board)]))


def to_dict(board: Leaderboard) -> dict[str, Any]:
    """What `spsvm compare --json` prints."""
    names = [row.name for row in board.rows]
    methods = [
        {
            "method": row.name,
            "error": row.error,
            "standard_error": row.spread,
            "held_out_error": row.held_out_error,
            row.run.contender.axis.key: row.position,
            "picked": row.picked,
            "mean_selected": row.count,
            **({} if row.price is None else {"price": row.price}),
            "over_budget": row.over_budget,
            "selected": row.selected,
            "score": score,
            "p_values": {name: x.p for name, x in zip(names, against, strict=True) if name != row.name},
            "seconds": row.seconds,
        }
        for row, score, against in zip(board.rows, board.scores, board.differences, strict=True)
    ]
    return {
        "measure": board.measure.key,
        "test": board.comparison.test,
        "methods": methods,
        "skipped": board.fits.skipped,
        "verdict": " ".join(verdict(board)) if methods else None,
    }


_SETTING_NAMES = {
    "C_prime": "C′",
    "fill": "filling the budget",
    "refit": "retraining",
    "refine": "refining",
    "lam": "λ",
}


def differing_settings(first: Pinned, second: Pinned) -> list[str]:
    """Those that both have, as in "norm 2 against 1"."""

    def text(value: Any) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        return f"{value:.4g}" if isinstance(value, float) else str(value)

    a, b = first.settings(), second.settings()
    if a["method"] != b["method"]:  # then C does not mean the same in both
        a["C"] = a["norm"] = None
    found = [
        f"{_SETTING_NAMES.get(name, name.replace('_', ' '))} {text(a[name])} against {text(b[name])}"
        for name in a
        if None not in (a[name], b.get(name)) and a[name] != b[name]
    ]
    return found + ["the groups differ"] * (first.pin.groups != second.pin.groups)


def pin_verdict(first: Pinned, second: Pinned, comparison: Comparison) -> tuple[str, str]:
    """Both are judged by the first one's measure."""
    setup = first.exploration.setup
    measure = setup.measure(first.pin.choice)
    a, b = first.error(measure)[0], second.error(measure)[0]
    if abs(a - b) < 1e-12:
        return "A and B are level.", f"Both have {measure.text(a)} {measure.name}."
    scored = [first.scored(), second.scored()]
    difference = differences(scored, setup.splits, comparison.test, measure, setup.repeats)[0][1]
    is_clear = difference.is_significant and (difference.excess < 0) == (a < b)
    return (
        f"{'A' if a < b else 'B'} wins{'' if is_clear else ', but not clearly'}.",
        f"It has {measure.text(min(a, b))} {measure.name}, against {measure.text(max(a, b))}. "
        f"{gap_sentence(difference, comparison)}",
    )
