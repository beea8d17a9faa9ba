"""`spsvm fit`: select features and print the result."""

import argparse
import json
from contextlib import suppress
from typing import Any

from spsvm_core.api import run
from spsvm_core.cli.analysing import add_analysis_arguments, read_request
from spsvm_core.cli.saving import add_saving_arguments, check_saving_arguments, save_files
from spsvm_core.cli.terminal import printable, terminal_progress
from spsvm_core.render.terminal import terminal_lines
from spsvm_core.runtime.worker import quiet_solvers
from spsvm_core.selection.nu_sp import SEARCH_GRIDS
from spsvm_core.selection.registry import METHODS
from spsvm_core.summary.blocks import data_of
from spsvm_core.summary.sections import summarise


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser)
    group = parser.add_argument_group("model")
    methods = [name for name, method in METHODS.items() if not method.compared_only]
    group.add_argument("--method", choices=methods, help="how to select (default: nu-sp-svm)")
    position = group.add_mutually_exclusive_group()
    position.add_argument("--keep", type=int, metavar="K", help="at most K features or groups")
    position.add_argument("--nu", type=float, metavar="X", help="at most this fraction of them")
    position.add_argument("--spend", type=float, metavar="X", help="at most this much money, given --prices")
    position.add_argument(
        "--panel", nargs="+", metavar="NAME", help="select nothing: fit just these features or groups"
    )
    group.add_argument(
        "--tune", choices=list(SEARCH_GRIDS), help="also search for the best penalties (norm, C and C′)"
    )
    goal = parser.add_argument_group("goal").add_mutually_exclusive_group()
    goal.add_argument(
        "--miss-cost",
        nargs=2,
        action="append",
        metavar=("CLASS", "X"),
        help="missing a row of CLASS costs X times another mistake; repeatable",
    )
    goal.add_argument("--sensitivity", type=float, metavar="X", help="find this share of the positive class")
    goal.add_argument(
        "--score-threshold",
        type=float,
        metavar="X",
        help="move the decision's threshold by X in log-odds; below 0 finds more of the positive class",
    )
    checks = parser.add_argument_group("checks")
    checks.add_argument(
        "--nested",
        action="store_true",
        default=None,
        help="a slower check of the error, which repeats every choice on inner folds",
    )
    checks.add_argument(
        "--prespecified",
        action=argparse.BooleanOptionalAction,
        help="whether the panel and the always-kept columns were fixed before this table was seen",
    )
    checks.add_argument("--permutations", type=int, metavar="N", help="test against N shuffles of the labels")
    checks.add_argument(
        "--resamples", type=int, metavar="N", help="how often each feature comes back in N resamples"
    )
    checks.add_argument(
        "--learning-curve", action="store_true", default=None, help="whether more samples would help"
    )
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print one JSON object")
    add_saving_arguments(parser)


def execute(args: argparse.Namespace) -> None:
    check_saving_arguments(args)
    checks = ("prespecified", "nested", "permutations", "resamples", "learning_curve")
    model = ("method", "keep", "nu", "spend", "panel", "score_threshold")
    given = {name: getattr(args, name) for name in (*model, *checks)}
    search = {} if args.tune is None else {"tune": args.tune, "tuned": False}
    request = read_request(args, goal=_goal(args), **search, **given)
    with terminal_progress("Solving") as progress, quiet_solvers():
        result = run(
            request.table, request.analysis, n_jobs=args.jobs, scheduler=args.scheduler, progress=progress
        )
    save_files(result, args, request.notes, request.pages)
    sections = summarise(result, detail="data" if args.json else "brief", more_notes=request.notes)
    print(json.dumps(data_of(sections)) if args.json else "\n".join(map(printable, terminal_lines(sections))))


def _goal(args: argparse.Namespace) -> dict[str, Any] | None:
    if args.miss_cost is None:
        return None if args.sensitivity is None else {"sensitivity": args.sensitivity}
    costs: dict[str, Any] = dict(args.miss_cost)
    for name, text in costs.items():
        with suppress(ValueError):  # the goal itself says what is wrong with it
            costs[name] = float(text)
    return {"miss_costs": costs}
