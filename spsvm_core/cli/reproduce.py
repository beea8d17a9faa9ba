"""`spsvm reproduce`: a paper's experiment, with our result beside the published one."""

import argparse
import sys
import textwrap
import time
from collections.abc import Sequence
from pathlib import Path

from spsvm_core.cli.analysing import add_jobs_argument
from spsvm_core.cli.terminal import terminal_progress
from spsvm_core.errors import InputError
from spsvm_core.files.files import require_writable
from spsvm_core.studies.reproduction import report
from spsvm_core.studies.reproduction.agreement import Agreement
from spsvm_core.studies.reproduction.data import find, how_to_get
from spsvm_core.studies.reproduction.protocol import Case, Experiment
from spsvm_core.studies.reproduction.results import Results, save_results, stored_results
from spsvm_core.studies.reproduction.running import EXPERIMENTS, Task, advance, pending, resume
from spsvm_core.wording import quoted, unknown

_SECONDS_BETWEEN_SAVES = 2.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = "; ".join(f"{name}: {one.result} of {one.paper}" for name, one in EXPERIMENTS.items())
    parser.add_argument("name", metavar="NAME", choices=list(EXPERIMENTS), help=names)
    parser.add_argument("--data", metavar="DIR", help="the folder of the data sets that are not bundled")
    parser.add_argument("--runs", type=_run_count, metavar="N", help="runs on each data set")
    parser.add_argument("--full", action="store_true", help="the paper's own grids and number of runs")
    parser.add_argument("--only", action="append", metavar="CASE", help="one row of the table; repeatable")
    parser.add_argument(
        "--output",
        metavar="OUT.json",
        help="saves here, and resumes from here (default: reproduce-NAME.json)",
    )
    add_jobs_argument(parser)
    parser.add_argument("--stored", action="store_true", help="print the results that come with the package")


def _run_count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 10_000:
        raise argparse.ArgumentTypeError("give a whole number from 1 to 10000")
    return int(text)


def execute(args: argparse.Namespace) -> None:
    experiment = EXPERIMENTS[args.name]
    if args.stored:
        if args.data or args.runs or args.full or args.only or args.output:
            raise InputError("--stored runs nothing, so it takes no other flag.")
        print("Stored results: nothing was computed now.\n")
        print(_report(experiment, stored_results(experiment.name)))
        return
    folder = None if args.data is None else Path(args.data).expanduser()
    if folder is not None and not folder.is_dir():
        raise InputError(f"--data must be a folder, and {quoted(args.data, 200)} is not one.")
    path = Path(args.output or f"reproduce-{experiment.name}{'-full' * args.full}.json").expanduser()
    require_writable(path)
    results, cases = resume(experiment, path, args.full), _cases(experiment, args.only)
    tasks = pending(experiment, cases, results, args.runs)
    tasks = _with_data(tasks, cases, folder, has_results=bool(results.series))
    results = _run(results, tasks, folder, path, args.jobs)
    print(_report(experiment, results))
    print(f"\nSaved in {quoted(path, 200)}. A larger --runs adds to it.", file=sys.stderr)


def _report(experiment: Experiment, results: Results) -> str:
    found = Agreement(experiment, results)
    about = textwrap.fill(report.method_text(found), 100)
    return f"{experiment.result} of {experiment.paper}\n\n{about}\n\n{report.findings(found)}"


def _cases(experiment: Experiment, keys: list[str] | None) -> list[Case]:
    known = [case.key for case in experiment.cases]
    for key in keys or ():
        if not known:
            raise InputError(f"{experiment.name} has no cases to choose from. Leave out --only.")
        if key.lower() not in known:
            raise unknown("case", key, known)
    return [case for case in experiment.cases if keys is None or case.key in map(str.lower, keys)]


def _with_data(
    tasks: list[Task], cases: Sequence[Case], folder: Path | None, has_results: bool
) -> list[Task]:
    """Leaves out the cases whose files are absent, and says where to get them."""
    waiting = {task.case for task in tasks}
    absent = {
        case.key: [file for file in case.files if find(file, folder) is None]
        for case in cases
        if case.key in waiting
    }
    if not (files := dict.fromkeys(file for files in absent.values() for file in files)):
        return tasks
    where = "are not bundled; give their folder with --data" if folder is None else "are not in that folder"
    advice = "".join(f"\n  {file}: {how_to_get(file)}" for file in files)
    possible = [task for task in tasks if not absent[task.case]]
    if not possible and not has_results:
        raise InputError(f"These data sets {where}.{advice}")
    print(f"spsvm: leaving out the data sets that {where}.{advice}", file=sys.stderr)
    return possible


def _run(results: Results, tasks: list[Task], folder: Path | None, path: Path, n_jobs: int) -> Results:
    saved, saved_at, shown = results, time.monotonic(), 0
    try:
        with terminal_progress(f"Reproducing {results.name}") as show:
            for done, results in enumerate(advance(saved, tasks, folder, n_jobs), 1):
                if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                    save_results(results, path)
                    saved, saved_at = results, time.monotonic()
                show(done / len(tasks))
                if not sys.stderr.isatty() and (tenths := 10 * done // len(tasks)) > shown:
                    print(f"Reproducing {results.name}: {done} of {len(tasks)}", file=sys.stderr)
                    shown = tenths
    except KeyboardInterrupt:
        print("The finished runs are kept: the same command resumes.", file=sys.stderr)
        raise
    finally:
        if results is not saved:
            save_results(results, path)
    return results
