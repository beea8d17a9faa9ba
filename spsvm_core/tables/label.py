"""The label column, the ways in which a task can read it, and which task it asks for."""

from dataclasses import dataclass, field, replace

import numpy as np

from spsvm_core.tables.classes import make_classes
from spsvm_core.tables.follow_up import FollowUp, read_follow_up
from spsvm_core.tables.numeric_label import is_amount, make_numbers
from spsvm_core.tables.roles import Roles, complete_roles, roles_within
from spsvm_core.tables.table import Table
from spsvm_core.tasks import TASKS, Task, task_named


@dataclass(frozen=True, eq=False)
class LabelColumn:
    """Each reading has a value for every row of the table, and adds what it guessed to `notes`."""

    table: Table
    roles: Roles  # complete
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return str(self.roles.label)

    @property
    def task(self) -> type[Task]:
        """The one that the roles name, or else the last in the registry that the label suits."""
        if self.roles.task != "auto":
            return task_named(self.roles.task)
        return next(task for task in reversed(TASKS.values()) if task.suits(self))

    def is_amount(self) -> bool:
        """Whether it holds numbers that are too varied to be classes."""
        return is_amount(self.table, self.roles)

    def classes(self) -> tuple[np.ndarray, tuple[str, ...]]:
        """Each row's position among the classes, or -1; and the classes."""
        return make_classes(self.table, self.roles, self.notes)

    def numbers(self) -> np.ndarray:
        """Each row's number, or NaN."""
        return make_numbers(self.table, self.roles, self.notes)

    def follow_up(self) -> FollowUp:
        """Each row's time, and whether it ended in the event."""
        return read_follow_up(self.table, self.roles, self.notes)


def task_for(table: Table, roles: Roles) -> type[Task]:
    """The task that some roles, which may be incomplete or made for another table, give in this one."""
    known = roles_within(table, roles)
    if roles.label is None:  # what was said of a label that is guessed holds in any table
        known = replace(
            known, task=roles.task, event=roles.event if roles.event in (False, *table.kinds) else None
        )
    return LabelColumn(table, complete_roles(table, known)).task
