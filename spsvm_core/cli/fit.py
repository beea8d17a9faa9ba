"""`spsvm fit`: select features and print the result."""

import argparse
import json

from spsvm_core.analysis.plan import quiet_solvers
from spsvm_core.analysis.run import Result, run
from spsvm_core.cli.analysing import add_analysis_arguments, printable, read_request, terminal_progress
from spsvm_core.evaluation.curve import baseline_error
from spsvm_core.models.registry import METHODS
from spsvm_core.plots.path_text import position_label
from spsvm_core.tables.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser)
    group = parser.add_argument_group("model")
    group.add_argument("--method", choices=list(METHODS), help="default: nu-sp-svm")
    position = group.add_mutually_exclusive_group()
    position.add_argument("--keep", type=int, metavar="K", help="at most K features or groups")
    position.add_argument("--nu", type=float, metavar="X", help="at most this fraction of them")
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print one JSON object")


def execute(args: argparse.Namespace) -> None:
    request = read_request(args, method=args.method, keep=args.keep, nu=args.nu)
    with terminal_progress("Solving") as progress, quiet_solvers():
        result = run(
            request.table, request.analysis, n_jobs=args.jobs, scheduler=args.scheduler, progress=progress
        )
    summary = result.to_dict()
    summary["notes"] = [*summary["notes"], *request.notes]
    if args.json:
        print(json.dumps(summary))
    else:
        print(
            "\n".join(map(printable, [*_describe(result), *(f"Note: {note}" for note in summary["notes"])]))
        )


def _describe(result: Result) -> list[str]:
    setup, choice, index = result.exploration.setup, result.analysis.choice, result.index
    counts = ", ".join(f"{name} {count:,}" for name, count in result.to_dict()["classes"].items())
    chosen = "" if setup.position_of(choice) is not None else " (chosen by cross-validation)"
    spread = result.exploration.curve.standard_error()[index]
    lines = [
        f"{counted(len(setup.y), 'row')}, {counted(setup.n_features, 'feature')}; classes: {counts}",
        f"{position_label(setup, index)}{chosen}",
        f"Cross-validated error: {result.cv_error:.1%} ± {spread:.1%} "
        f"(always guessing the largest class: {baseline_error(setup.y[setup.train]):.1%})",
    ]
    if setup.measure(choice) == "balanced":
        lines.append(f"Balanced error: {result.exploration.curve.error('balanced')[index]:.1%}")
    lines += [f"Selected {counted(len(result.selected), setup.noun)}:", *(f"  {n}" for n in result.selected)]
    if len(kept := setup.layout.always_keep):
        lines.append(f"Always kept: {', '.join(dict.fromkeys(setup.preprocessor.sources_[kept]))}")
    return lines
