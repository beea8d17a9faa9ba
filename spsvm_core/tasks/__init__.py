"""The kinds of label that can be predicted. `Task` says what each must provide."""

from spsvm_core.errors import InputError
from spsvm_core.tasks.classification import Classification
from spsvm_core.tasks.regression import Regression
from spsvm_core.tasks.survival import Survival
from spsvm_core.tasks.task import Task

TASKS: dict[str, type[Task]] = {task.name: task for task in (Classification, Regression, Survival)}


def task_named(name: str) -> type[Task]:
    """By its name in `--task`. Any other name is refused."""
    if name not in TASKS:
        raise InputError(f"There is no task called {name!r}. Choose one of: {', '.join(TASKS)}.")
    return TASKS[name]


__all__ = ["TASKS", "Task", "task_named"]
