"""`run` solves only what its answer needs. The report and the path tables need the rest."""

from collections.abc import Callable
from dataclasses import replace

from spsvm_core.analysis.exploration import plan_exploration
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.setup import set_up
from spsvm_core.execution.plan import execute


def with_whole_path(
    result: Result,
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float], None] | None = None,
) -> Result:
    """The same result, on the exploration that the dashboard shows."""
    if result.exploration.points[0].radii is not None:
        return result
    grid = set_up(result.dataset, result.analysis).including(result.analysis.choice).grid
    plan = plan_exploration(result.dataset, replace(result.exploration.setup, grid=grid))
    report = None if progress is None else lambda fraction, _: progress(fraction)
    return replace(result, exploration=execute(plan, n_jobs=n_jobs, scheduler=scheduler, progress=report))
