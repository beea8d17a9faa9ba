"""Every method that the pages, the command and the model file know by name."""

from spsvm_core.errors import InputError
from spsvm_core.selection.method import Method
from spsvm_core.selection.model import ModelSettings
from spsvm_core.selection.nu_sp import NU_SP_SVM
from spsvm_core.selection.panel import in_place_of
from spsvm_core.selection.radius.methods import RADIUS_METHODS
from spsvm_core.selection.rivals import RIVALS
from spsvm_core.tasks import Task

METHODS: dict[str, Method] = {method.name: method for method in (NU_SP_SVM, *RADIUS_METHODS, *RIVALS)}


def method_named(name: str) -> Method:
    """By its name in `--method`. Any other name is refused."""
    if name not in METHODS:
        raise InputError(f"There is no method called {name!r}. Choose one of: {', '.join(METHODS)}.")
    return METHODS[name]


def method_of(model: ModelSettings) -> Method:
    """What fits `model`: the method that it names, unless it has a panel."""
    method = method_named(model.method)
    if model.panel and not method.is_finished:
        raise InputError(f"{method.title} cannot be held to a panel. Leave out the method, or the panel.")
    return in_place_of(method) if model.panel else method


def require_task(method: Method, task: Task) -> None:
    """Refuses a method that cannot do the task, and names those that can."""
    if not method.suits(task):
        others = [other.name for other in METHODS.values() if other.suits(task) and not other.compared_only]
        raise InputError(
            f"{method.title} cannot do {task.name}, which is the task for {task.kind_of_label}. "
            f"Choose one of: {', '.join(others)}."
        )
