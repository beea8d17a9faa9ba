"""A plan on its way through the pool."""

import time
from collections import deque
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from spsvm_core.runtime.pace import Pace

if TYPE_CHECKING:
    from spsvm_core.runtime.plan import Plan

T = TypeVar("T")


class Job(Generic[T]):
    """Pages read `state`, `error`, `progress`, `pace` and `result()`. The rest belongs to the pool."""

    def __init__(self, plan: "Plan[T]") -> None:
        self.key, self.doing = plan.key, plan.doing
        self.state: Literal["running", "done", "cancelled", "failed"] = "running"
        self.error = ""
        self.owners: set[Hashable] = set()
        self.plan: Plan[T] | None = plan
        self.items: list[list[Any]] = [[] for _ in plan.tasks]
        self.waiting = deque(range(len(plan.tasks)))
        self.unfinished = len(plan.tasks)
        self.asked_at = time.monotonic()
        self.pace: Pace | None = None  # from when a worker first takes it
        self.on_items: Callable[[list[list[Any]]], None] | None = None  # once they are complete
        self.seconds = 0.0
        self.slow = False
        self.size = 0
        self._total = max(plan.total, 1)
        self._combined: tuple[int, T] | None = None

    @property
    def progress(self) -> float:
        return 1.0 if self.state == "done" else min(sum(map(len, self.items)) / self._total, 1.0)

    def result(self) -> T:
        """The result of the items that have arrived."""
        # In this order: `finish` drops the plan before the items, and only after the last result is stored.
        items, plan = [list(task) for task in self.items], self.plan
        count, combined = sum(map(len, items)), self._combined
        if plan is not None and (combined is None or combined[0] < count):
            combined = count, plan.combine(items)
            if self.plan is not None:
                self._combined = combined
        assert combined is not None
        return combined[1]

    def finish(self, result: T) -> None:
        """Keep the result alone: the plan holds the user's table, which must not outlive its use."""
        self._combined = sum(map(len, self.items)), result
        self.plan, self.items, self.state = None, [], "done"
