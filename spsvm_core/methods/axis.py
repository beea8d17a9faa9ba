"""What a method's slider moves: its values, where a setting puts it, and what it is called."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.wording import counted

COMPARED_BUDGETS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000, 3000, 10_000)
_ALL_COUNTS_UP_TO = 64
_FIRST_COUNTS = 20
_LATER_COUNTS = 25


class Position(Protocol):
    """The settings that say where to stand. At most one is given."""

    @property
    def position(self) -> tuple[float | None, ...]: ...  # keep, nu, at


def budget_grid(total: int) -> np.ndarray:
    """Every count up to a small ``total``; for a large one the first counts, and then logarithmic steps."""
    if total <= _ALL_COUNTS_UP_TO:
        return np.arange(min(total, 1), total + 1)
    later = np.geomspace(_FIRST_COUNTS, total, _LATER_COUNTS + 1).round().astype(int)
    return np.union1d(np.arange(1, _FIRST_COUNTS), later)


def whole_budget(k: float) -> int:
    return math.floor(k + 1e-9)


def nu_text(nu: float) -> str:
    return f"{nu:.2f}" if nu >= 0.095 else np.format_float_positional(nu, 2, fractional=False, trim="-")


@dataclass(frozen=True)
class Axis:
    """A plain scale, such as a cost, which limits nothing."""

    key: str  # in JSON and CSV
    symbol: str
    name: str  # in a sentence
    # Of one table, from its setup: how many units there are to select among, and what one is called.
    total: int = 0
    unit: str = "feature"

    settings: ClassVar[tuple[str, ...]] = ("at",)
    mismatch: ClassVar[str] = "has no budget. Leave out keep and nu, or choose another method."

    def position(self, choice: Position) -> float | None:
        """The value that `choice` asks for, if it asks for one on this axis."""
        return choice.position[2]

    def settings_at(self, value: float) -> dict[str, Any]:
        return {"at": value}

    def share(self, value: Any) -> Any:
        """ν, of one value or an array of them."""
        return None

    def limit(self, value: float) -> int | None:
        """The most that a model at this value may spend."""
        return None

    def steps_within(self, grid: np.ndarray, at_most: int | None) -> int:
        """How many of the first steps a rule may pick from."""
        return len(grid)

    def compared(self, grid: np.ndarray, keep: int | None) -> tuple[tuple[float, ...], int | None]:
        """The values that a comparison fits, and which of them stands for the budget `keep`, if any."""
        return tuple(grid.tolist()), None

    @property
    def title(self) -> str:
        return self.symbol

    def text(self, value: float) -> str:
        """The symbol's value."""
        return f"{value:.3g}"

    def tick(self, value: float) -> str:
        return self.text(value)

    def place(self, value: float) -> str:
        return f"{self.symbol} = {self.text(value)}"

    def subject(self, value: float) -> str:
        """To begin a sentence on how the value came about."""
        return f"The value {self.place(value)}"


@dataclass(frozen=True)
class Budget(Axis):
    """A count of groups, which ν is as a fraction."""

    key: str = "budget"
    symbol: str = "ν"
    name: str = "the budget"

    settings = ("keep", "nu")
    mismatch = "is steered by a budget. Give keep or nu."

    def position(self, choice: Position) -> float | None:
        keep, nu, _ = choice.position
        if nu is None:
            return None if keep is None else min(keep, self.total)
        k = nu * self.total
        if whole_budget(k) < 1:
            raise InputError(
                f"ν = {nu:g} allows none of the {counted(self.total, self.unit)}. "
                f"Use at least 1/{self.total}."
            )
        return whole_budget(k) if k - whole_budget(k) < 1e-9 else k

    def settings_at(self, value: float) -> dict[str, Any]:
        return {"keep": int(value)} if float(value).is_integer() else {"nu": self.share(value)}

    def share(self, value: Any) -> Any:
        return value / self.total

    def limit(self, value: float) -> int:
        return whole_budget(value)

    def steps_within(self, grid: np.ndarray, at_most: int | None) -> int:
        return len(grid) if at_most is None else max(1, int(np.count_nonzero(grid <= at_most)))

    def compared(self, grid: np.ndarray, keep: int | None) -> tuple[tuple[float, ...], int | None]:
        total = int(grid[-1])
        values = tuple(sorted({min(budget, total) for budget in (*COMPARED_BUDGETS, keep or 1, total)}))
        return values, None if keep is None else values.index(min(keep, total))

    @property
    def title(self) -> str:
        return f"Budget in {self.unit}s, and as ν"

    def text(self, value: float) -> str:
        return nu_text(self.share(value))

    def tick(self, value: float) -> str:
        return f"{value:,.6g}<br>{self.text(value)}"

    def place(self, value: float) -> str:
        return f"at most {self.limit(value):,} of {counted(self.total, self.unit)}"

    def subject(self, value: float) -> str:
        return f"The budget, {self.place(value)} (ν = {self.share(value):.3g}),"


BUDGET = Budget()
COST = Axis("C", "C", "C")
LAMBDA = Axis("lam", "λ", "λ")
