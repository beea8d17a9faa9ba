"""Running what an experiment still lacks, one method and run at a time."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spsvm_core.errors import InputError
from spsvm_core.runtime.plan import run_tasks
from spsvm_core.studies.reproduction import do_kalousis, gomez_verdejo
from spsvm_core.studies.reproduction.protocol import Case, Experiment
from spsvm_core.studies.reproduction.results import MeasuredRadii, Results, Series, read_results
from spsvm_core.studies.reproduction.trial import run_trial
from spsvm_core.wording import quoted

EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (
        gomez_verdejo.ORANGE,
        gomez_verdejo.UCI,
        gomez_verdejo.DEXTER,
        gomez_verdejo.ADULT,
        gomez_verdejo.MULTICLASS,
        do_kalousis.RADIUS,
        do_kalousis.MICROARRAY,
        do_kalousis.KERNEL_SPACES,
    )
}


class Task(NamedTuple):
    run: int
    case: str = ""  # the radius experiment has neither cases nor methods
    method: str = ""


def resume(experiment: Experiment, path: Path, full: bool) -> Results:
    """What the file holds, if more runs can be added to it."""
    if not path.exists():
        return Results(name=experiment.name, full=full)
    results, remedy = read_results(path), "Give another --output, or delete it."
    if results.name != experiment.name:
        raise InputError(f"{quoted(path, 200)} holds the results of {quoted(results.name)}. {remedy}")
    searches = {
        (case.key, method): case.search(method, full)
        for case in experiment.cases
        for method in case.contenders
    }
    if results.full != full or any(searches.get((s.case, s.method)) != s.search for s in results.series):
        raise InputError(f"{quoted(path, 200)} was made with other grids, so runs cannot be added. {remedy}")
    return results


def pending(experiment: Experiment, cases: Sequence[Case], results: Results, runs: int | None) -> list[Task]:
    """Run by run, so that a table which is cut short is still whole."""
    if not experiment.cases:
        return [Task(run) for run in range(len(results.radii), runs or 1)]
    tasks = []
    for case in cases:
        wanted = runs or (case.paper_runs if results.full else case.runs)
        for method in case.contenders:
            series = results.find(case.key, method)
            done = 0 if series is None else len(series.runs)
            tasks += [Task(run, case.key, method) for run in range(done, wanted)]
    return sorted(tasks, key=lambda task: task.run)


def _perform(name: str, task: Task, folder: Path | None, full: bool) -> Iterator[Series | MeasuredRadii]:
    experiment = EXPERIMENTS[name]
    if not experiment.cases:
        yield do_kalousis.measure_radii(task.run)
        return
    case = next(case for case in experiment.cases if case.key == task.case)
    draw, search = case.draw(folder, task.run), case.search(task.method, full)
    runs = run_trial(draw, case.contenders[task.method], search, experiment.extras, task.run)
    yield Series(case=case.key, method=task.method, search=search, runs=runs)


def advance(results: Results, tasks: Sequence[Task], folder: Path | None, n_jobs: int) -> Iterator[Results]:
    """The results after each task."""
    work = [partial(_perform, results.name, task, folder, results.full) for task in tasks]
    with closing(run_tasks(work, n_jobs)) as finished:
        for (found,) in finished:
            results = results.with_run(found)
            yield results
