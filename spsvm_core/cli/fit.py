"""`spsvm fit`: select features and print the result."""

import argparse
import json
from contextlib import suppress
from typing import Any

from spsvm_core.api import RunResult, run
from spsvm_core.cli.analysing import add_analysis_arguments, read_request
from spsvm_core.cli.saving import add_saving_arguments, check_saving_arguments, save_files
from spsvm_core.cli.terminal import printable, terminal_progress
from spsvm_core.runtime.plan import quiet_solvers
from spsvm_core.selection.nu_sp import SEARCH_GRIDS
from spsvm_core.selection.registry import METHODS
from spsvm_core.summary import refinement, verdict
from spsvm_core.summary.decision import calibration_sentence, goal_sentence
from spsvm_core.summary.estimates import estimate_text, figure_title
from spsvm_core.summary.numeric import label_name, label_summary
from spsvm_core.summary.samples import learning_sentence
from spsvm_core.summary.slider import position_label
from spsvm_core.summary.spending import cost_sentence
from spsvm_core.wording import counted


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
    checks = parser.add_argument_group("checks")
    checks.add_argument(
        "--nested",
        action="store_true",
        default=None,
        help="get the error to report, by repeating every choice in each fold",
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
    given = {name: getattr(args, name) for name in ("method", "keep", "nu", "spend", "panel", *checks)}
    search = {} if args.tune is None else {"tune": args.tune, "tuned": False}
    request = read_request(args, goal=_goal(args), **search, **given)
    with terminal_progress("Solving") as progress, quiet_solvers():
        result = run(
            request.table, request.analysis, n_jobs=args.jobs, scheduler=args.scheduler, progress=progress
        )
    save_files(result, args, request.notes, request.pages)
    summary = result.to_dict()
    summary["notes"] = [*summary["notes"], *request.notes]
    if args.json:
        print(json.dumps(summary))
    else:
        print(
            "\n".join(map(printable, [*_describe(result), *(f"Note: {note}" for note in summary["notes"])]))
        )


def _goal(args: argparse.Namespace) -> dict[str, Any] | None:
    if args.miss_cost is None:
        return None if args.sensitivity is None else {"sensitivity": args.sensitivity}
    costs: dict[str, Any] = dict(args.miss_cost)
    for name, text in costs.items():
        with suppress(ValueError):  # the goal itself says what is wrong with it
            costs[name] = float(text)
    return {"miss_costs": costs}


def _describe_checks(result: RunResult) -> list[str]:
    assessment, model, lines = result.assessment, result.analysis.model, []
    if result.analysis.search.tuned and model.C is not None and model.C_prime is not None:
        how = "Changed since tuning" if assessment.left_the_winner else "Tuned"
        lines.append(f"{how}: {model.norm}-norm, C = {model.C:g}, C′ = {model.C_prime:g}")
    if assessment.basis == "flattered":
        lines.append(
            "These rows also chose the model, which flatters it. Add --nested for the error to report."
        )
    elif result.analysis.checks.nested or assessment.basis == "held-out":
        lines += [verdict.headline(assessment), f"  {verdict.explanation(assessment)}"]
        if caution := verdict.design_caution(result.dataset):
            lines.append(f"  {caution} See the notes.")
        lines += [
            f"  {figure_title(name, result.dataset.classes)}: {estimate_text(estimate, name)}"
            for name, estimate in assessment.figures.items()
        ]
        if reliability := assessment.reported.reliability:
            lines.append(f"  {calibration_sentence(reliability)}")
    if assessment.basis == "held-out" and result.nested_error is not None:
        plain = assessment.setup.task.plain
        lines.append(f"Nested {plain.name} on the training rows: {plain.text(result.nested_error)}")
    if sentence := verdict.kept_sentence(assessment):
        lines.append(sentence)
    if result.permutation_test is not None:
        lines.append(verdict.permutation_sentence(result.permutation_test))
    if result.learning_curve is not None:
        points = result.learning_curve.points(result.exploration, result.index, assessment.measure)
        lines.append(learning_sentence(points, assessment.measure))
    return lines


def _describe_label(result: RunResult) -> str:
    dataset = result.dataset
    if not dataset.classes:
        return f"{label_name(dataset.title)} runs {label_summary(dataset.y)}"
    counts = ", ".join(f"{name} {count:,}" for name, count in result.to_dict()["classes"].items())
    return f"classes: {counts}" + f"; positive class: {dataset.classes[1]}" * (len(dataset.classes) == 2)


def _describe(result: RunResult) -> list[str]:
    setup, choice, index = result.exploration.setup, result.analysis.choice, result.index
    chosen = (
        " (chosen by cross-validation)"
        if (setup.position_of(choice) is None and not setup.model.panel)
        or (choice.chosen_by == "rule" and not result.assessment.left_the_winner)
        else ""
    )
    lines = [
        f"{counted(len(setup.y), 'row')}, {counted(setup.n_features, 'feature')}; {_describe_label(result)}",
        f"{position_label(setup, index)}{chosen}",
    ]
    plain, measure = setup.task.plain, setup.measure(choice)
    if setup.task.goal:
        lines.append(goal_sentence(setup.task))
    for shown in dict.fromkeys((measure, plain) if setup.task.goal else (plain, measure)):
        estimate = estimate_text(result.exploration.predictions(index).error(shown), shown)
        is_judged = shown == measure or not setup.task.goal
        baseline = f", against {shown.text(setup.baseline(shown))} by {setup.task.guess}" * is_judged
        lines.append(f"Cross-validated {shown.name}: {estimate}{baseline}")
    if explained := None if setup.classes else result.assessment.cross_validated.figures().get("r2"):
        lines.append(f"Cross-validated R²: {estimate_text(explained, 'r2')}")
    lines += [*_describe_checks(result), f"Selected {counted(len(result.selected), setup.noun)}:"]
    shares, step = result.selection_frequencies, result.exploration.points[index].step
    lines += [
        f"  {n}" + (f" (in {shares[n]:.0%} of the resamples)" if shares else "") for n in result.selected
    ]
    if len(kept := setup.layout.always_keep):
        lines.append(f"Always kept: {', '.join(dict.fromkeys(setup.preprocessor.sources_[kept]))}")
    if cost := cost_sentence(setup, step):
        lines.append(cost)
    if setup.model.panel:
        lines += refinement.shapes(setup, step)
    elif setup.method.refines(setup.model):
        lines += [
            refinement.changes(setup, step),
            *refinement.shapes(setup, step),
            refinement.certified(setup, step),
        ]
    return lines
