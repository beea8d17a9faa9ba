"""The flags with which `spsvm fit` writes its result to files."""

import argparse
from pathlib import Path

from spsvm_core.analysis.comparison import Comparison, common_analysis, plan_comparison
from spsvm_core.analysis.leaderboard import Leaderboard
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.setup import set_up
from spsvm_core.cli.terminal import terminal_progress
from spsvm_core.errors import InputError
from spsvm_core.files.files import make_folder, require_outputs, require_writable, write_whole
from spsvm_core.files.model import model_bytes
from spsvm_core.files.project import project_bytes
from spsvm_core.files.report import report_bytes
from spsvm_core.files.script import script_bytes
from spsvm_core.files.spreadsheets import csv_bytes
from spsvm_core.files.tables import TABLES, table_paths
from spsvm_core.files.workbook import workbook_bytes
from spsvm_core.runtime.plan import execute
from spsvm_core.runtime.worker import quiet_solvers


def add_saving_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("files to write").add_argument
    add("--model", metavar="OUT.json", help="the model, for 'spsvm predict'")
    add("--report", metavar="OUT.html", help="a report that opens with no network")
    add(
        "--tables",
        metavar="FOLDER",
        help="the selection, the error curve, predictions and reduced data, as CSV",
    )
    add("--workbook", metavar="OUT.xlsx", help="the model in spreadsheet formulas, and as a points card")
    add("--script", metavar="OUT.py", help="a Python script that reproduces the result")
    add("--project", metavar="OUT.spsvm", help="the analysis and the table, to open again")
    add("--without-data", action="store_true", help="put only the table's checksum in the project")


def check_saving_arguments(args: argparse.Namespace) -> None:
    if args.without_data and not args.project:
        raise InputError("--without-data goes with --project. Add that, or leave it out.")
    outputs = [
        path
        for path in (args.model, args.report, args.workbook, args.script, args.project)
        if path is not None
    ]
    if args.tables is not None:
        require_writable(args.tables, folder=True)
        outputs += table_paths(args.tables).values() if Path(args.tables).expanduser().exists() else []
    inputs = [args.file, args.data, args.labels, args.test, args.groups, args.prices, args.settings]
    require_outputs(outputs, inputs)


def _leaderboard(result: Result, pages: dict, args: argparse.Namespace) -> Leaderboard | None:
    """Of the comparison that a project's report holds."""
    comparison = pages.get("comparison", Comparison()).suited_to(result.dataset.task)
    if not comparison.in_report:
        return None
    setup = set_up(result.dataset, common_analysis(result.analysis))
    plan = plan_comparison(result.dataset, setup, comparison, result.analysis.seed)
    with terminal_progress(plan.doing) as progress:
        fits = execute(plan, n_jobs=args.jobs, scheduler=args.scheduler, progress=progress)
    return Leaderboard(fits, result.analysis, comparison)


def save_files(result: Result, args: argparse.Namespace, notes: tuple[str, ...], pages: dict) -> None:
    """`notes` are the command's own, for the report; `pages` are the settings from an opened project."""
    if args.report or args.tables:
        with terminal_progress("Fitting the other budgets") as progress, quiet_solvers():
            result = result.with_whole_path(n_jobs=args.jobs, scheduler=args.scheduler, progress=progress)
    contents: dict[str | Path, bytes] = {}
    if args.model:
        contents[args.model] = model_bytes(result)
    if args.report:
        contents[args.report] = report_bytes(result, notes, comparison=_leaderboard(result, pages, args))
    if args.workbook:
        contents[args.workbook] = workbook_bytes(result)
    if args.script:
        contents[args.script] = script_bytes(result)
    if args.project:
        data = not args.without_data
        contents[args.project] = project_bytes(result.table, result.analysis, data=data, pages=pages)
    if args.tables:
        tables = {name: csv_bytes(table.make(result)) for name, table in TABLES.items()}
        contents |= {path: tables[name] for name, path in table_paths(make_folder(args.tables)).items()}
    write_whole(contents)
