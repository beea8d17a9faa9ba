"""`spsvm compare`: ν-SP-SVM against other methods, on the same folds."""

import argparse
import json
import sys
from typing import Any

from spsvm_core.analysis.comparison import (
    OURS,
    TITLES,
    Comparison,
    ComparisonFits,
    common_analysis,
    plan_comparison,
)
from spsvm_core.analysis.leaderboard import Leaderboard
from spsvm_core.analysis.setup import set_up
from spsvm_core.cli.analysing import add_analysis_arguments, printable, read_request, terminal_progress
from spsvm_core.errors import InputError
from spsvm_core.evaluation.comparison import TEST_TITLES
from spsvm_core.execution.plan import Plan
from spsvm_core.execution.plan import execute as execute_plan
from spsvm_core.tables import make_dataset
from spsvm_core.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser)
    group = parser.add_argument_group("comparison")
    group.add_argument(
        "--method",
        action="append",
        choices=["nu-sp-svm", *TITLES],
        metavar="NAME",
        help=f"repeatable; default: all of {', '.join(TITLES)}",
    )
    group.add_argument(
        "--keep", type=int, metavar="K", help="judge at K features (default: each at its best)"
    )
    group.add_argument("--nested", action="store_true", help="pick each method's point inside each fold")
    group.add_argument(
        "--significance", choices=list(TEST_TITLES), default=Comparison().test, help="the test"
    )
    parser.add_argument_group("output").add_argument(
        "--json", action="store_true", help="print one JSON object"
    )


def execute(args: argparse.Namespace) -> None:
    request = read_request(args, keep=args.keep)
    analysis = request.analysis
    named = set(args.method or ["nu-sp-svm", *(name for name in TITLES if name not in OURS)])
    if "nu-sp-svm" in named:
        named |= {name for name, norm in OURS.items() if args.norm in (None, norm)}
    comparison = Comparison(
        methods=tuple(name for name in TITLES if name in named),
        keep=analysis.choice.keep,
        nested=args.nested or analysis.checks.nested,
        test=args.significance,
    )
    dataset = make_dataset(request.table, analysis.roles)
    setup = set_up(dataset, common_analysis(analysis))
    race, cancelled = _race(plan_comparison(dataset, setup, comparison, analysis.seed), args)
    leaderboard = Leaderboard(race, analysis, comparison)
    notes = [*leaderboard.notes(), *dataset.notes, *setup.notes, *request.notes]
    if leaderboard.rows and not args.json:
        print("\n".join(map(printable, [*_describe(leaderboard), *(f"Note: {note}" for note in notes)])))
    if cancelled:
        raise KeyboardInterrupt
    if not leaderboard.rows:
        raise InputError(" ".join(["No method can run on these data.", *leaderboard.skip_notes()]))
    if args.json:
        print(json.dumps({**leaderboard.to_dict(), "notes": notes}))


def _race(plan: Plan[ComparisonFits], args: argparse.Namespace) -> tuple[ComparisonFits, bool]:
    """The fits, and whether Ctrl-C cut them short."""
    race = plan.combine([[] for _ in plan.tasks])
    with terminal_progress("Comparing") as show:

        def progress(fraction: float, items: list[list[Any]]) -> None:
            nonlocal race
            shown, race = len(race.runs), plan.combine(items)
            for run in race.runs[shown:] if sys.stderr.isatty() else ():
                lowest = run.folds.curve.error().min()
                print(f"\r\033[K{run.contender.title}: lowest error {lowest:.1%}", file=sys.stderr)
            show(fraction)

        try:
            return execute_plan(plan, n_jobs=args.jobs, scheduler=args.scheduler, progress=progress), False
        except KeyboardInterrupt:
            return race, True


def _describe(leaderboard: Leaderboard) -> list[str]:
    setup, waiting = leaderboard.race.setup, leaderboard.race.waiting
    columns = [[name, *cells] for name, cells in leaderboard.table().items()]
    widths = [max(map(len, column)) for column in columns]
    table = [
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])
        for line in zip(*columns, strict=True)
    ]
    return [
        f"{counted(len(setup.train), 'row')}, {counted(setup.n_units, setup.noun)}, the same "
        f"{len(setup.splits)} folds for all; always guessing the largest class: {leaderboard.baseline:.1%}",
        "",
        *table,
        "",
        *(
            [f"Not finished: {', '.join(map(TITLES.__getitem__, waiting))}."]
            if waiting
            else leaderboard.verdict()
        ),
        *filter(None, [leaderboard.picking_note()]),
        "Score: from each other method, 1 for a significant win, 0 for a loss, else ½. Time: one whole path.",
        *leaderboard.skip_notes(),
    ]
