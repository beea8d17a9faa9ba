"""`spsvm compare`: ν-SP-SVM against other methods, on the same folds."""

import argparse
import json
import sys

from spsvm_core.analysis.comparison import (
    Comparison,
    ComparisonFits,
    common_analysis,
    plan_comparison,
    titles,
)
from spsvm_core.analysis.setup import set_up
from spsvm_core.api import ComparisonResult
from spsvm_core.cli.analysing import add_analysis_arguments, read_request
from spsvm_core.cli.terminal import printable, terminal_progress
from spsvm_core.runtime.plan import Plan
from spsvm_core.runtime.plan import execute as execute_plan
from spsvm_core.selection.registry import METHODS
from spsvm_core.summary import comparison as words
from spsvm_core.validation.significance import TEST_TITLES
from spsvm_core.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser)
    group = parser.add_argument_group("comparison")
    group.add_argument(
        "--method",
        action="append",
        choices=list({**METHODS, **titles()}),
        metavar="NAME",
        help=f"repeatable; default: all that suit the label, of {', '.join(titles())}",
    )
    group.add_argument(
        "--keep", type=int, metavar="K", help="judge at K features (default: each at its best)"
    )
    group.add_argument("--spend", type=float, metavar="X", help="or at this much money, given --prices")
    group.add_argument("--nested", action="store_true", help="pick each method's point inside each fold")
    group.add_argument(
        "--significance", choices=list(TEST_TITLES), default=Comparison().test, help="the test"
    )
    parser.add_argument_group("output").add_argument(
        "--json", action="store_true", help="print one JSON object"
    )


def execute(args: argparse.Namespace) -> None:
    request = read_request(args, keep=args.keep, spend=args.spend, nested=args.nested or None)
    analysis = request.analysis
    dataset = analysis.dataset(request.table)
    setup = set_up(dataset, common_analysis(analysis))
    comparison = Comparison.of(analysis, setup.task, args.method, args.significance, args.norm)
    fits, cancelled = _fits(plan_comparison(dataset, setup, comparison, analysis.seed), args)
    result = ComparisonResult(fits, analysis, comparison)
    notes = [*result.notes, *request.notes]
    if result.rows and not args.json:
        print("\n".join(map(printable, [*_describe(result), *(f"Note: {note}" for note in notes)])))
    if cancelled:
        raise KeyboardInterrupt
    words.require_rows(result)
    if args.json:
        print(json.dumps({**result.to_dict(), "notes": notes}))


def _fits(plan: Plan[ComparisonFits], args: argparse.Namespace) -> tuple[ComparisonFits, bool]:
    """And whether Ctrl-C cut them short."""
    fits = plan.combine([[] for _ in plan.tasks])

    def so_far(latest: ComparisonFits) -> None:
        nonlocal fits
        for run in latest.runs[len(fits.runs) :] if sys.stderr.isatty() else ():
            lowest = (plain := latest.setup.task.plain).text(run.folds.error(plain).min())
            print(f"\r\033[K{run.contender.title}: best {plain.name} {lowest}", file=sys.stderr)
        fits = latest

    with terminal_progress(plan.doing) as show:
        try:
            return execute_plan(
                plan, n_jobs=args.jobs, scheduler=args.scheduler, progress=show, so_far=so_far
            ), False
        except KeyboardInterrupt:
            return fits, True


def _describe(result: ComparisonResult) -> list[str]:
    setup, waiting = result.fits.setup, [titles()[name] for name in result.fits.waiting]
    return [
        f"{counted(len(setup.train), 'row')}, {counted(setup.n_units, setup.noun)}, the same "
        f"{len(setup.splits)} folds for all; {setup.task.guess}: {result.measure.text(result.baseline)}",
        "",
        *words.table_lines(result),
        "",
        *([f"Not finished: {', '.join(waiting)}."] if waiting else words.verdict(result)),
        *filter(None, [words.picking_note(result)]),
        "Score: from each other method, 1 for a significant win, 0 for a loss, else ½. "
        "Time: all sizes on one fold.",
        *words.skip_notes(result),
    ]
