"""What a method's slider moves: its values, where a setting puts it, and what it is called."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.groups.money import amount, tidy, total_price
from spsvm_core.selection.greedy_knapsack import allowance
from spsvm_core.selection.model import Shape
from spsvm_core.wording import counted

COMPARED_BUDGETS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000, 3000, 10_000)
_ALL_COUNTS_UP_TO = 64
_FIRST_COUNTS = 20
_LATER_COUNTS = 25
_ROUND_AMOUNTS = ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,))
_MOST_AMOUNTS = 40


class Position(Protocol):
    """The settings that say where to stand. At most one is given."""

    @property
    def position(self) -> tuple[float | None, ...]: ...  # keep, nu, at, spend


def budget_grid(total: int) -> np.ndarray:
    """Every count up to a small ``total``; for a large one the first counts, and then logarithmic steps."""
    if total <= _ALL_COUNTS_UP_TO:
        return np.arange(min(total, 1), total + 1)
    later = np.geomspace(_FIRST_COUNTS, total, _LATER_COUNTS + 1).round().astype(int)
    return np.union1d(np.arange(1, _FIRST_COUNTS), later)


def money_grid(prices: Sequence[float]) -> np.ndarray:
    """Round amounts from the lowest price to the total, each cut to what the prices can add up to."""
    if len(set(prices)) == 1:
        return _tidy(budget_grid(len(prices)) * prices[0])
    paid, total = [price for price in prices if price > 0], total_price(prices)
    cents = _tidy(100 * np.array(paid))
    coin = math.gcd(*map(int, cents)) / 100 if not (cents % 1).any() else 0.0
    powers = 10.0 ** np.arange(math.floor(math.log10(min(paid))), math.ceil(math.log10(total)))
    for digits in _ROUND_AMOUNTS:
        amounts = _tidy(np.outer(powers, digits).ravel())
        if len(amounts := amounts[(amounts > min(paid)) & (amounts < total)]) <= _MOST_AMOUNTS:
            break
    if coin:
        amounts = (
            np.arange(1, _MOST_AMOUNTS + 1) if total <= _MOST_AMOUNTS * coin else _tidy(amounts / coin) // 1
        )
        amounts = (coin * amounts).clip(min(paid), total)
    return np.unique(_tidy(np.append(amounts, [min(prices), min(paid), total])))


def _tidy(amounts: np.ndarray) -> np.ndarray:
    return np.array([tidy(value) for value in amounts])


def budgets(shape: Shape, layers: int = 1) -> np.ndarray:
    """The slider's values for a method that selects: amounts of money if there are prices, else counts."""
    return money_grid(shape.prices) if shape.prices else budget_grid(shape.groups * layers)


def whole_budget(k: float) -> int:
    """How many groups a budget of νG allows, whatever its rounding error."""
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
    prices: tuple[float, ...] = ()  # of those units, if the budget is money

    settings: ClassVar[tuple[str, ...]] = ("at",)
    mismatch: ClassVar[str] = "has no budget. Leave out keep, nu and spend, or choose another method."

    def over(self, total: int, unit: str = "feature", prices: tuple[float, ...] = ()) -> "Axis":
        """On one table. Only a budget heeds the prices."""
        return replace(self, total=total, unit=unit)

    def position(self, choice: Position) -> float | None:
        """The value that `choice` asks for, if it asks for one on this axis."""
        return choice.position[2]

    def settings_at(self, value: float) -> dict[str, Any]:
        return {"at": value}

    def share(self, value: Any) -> Any:
        """ν, of one value or an array of them."""
        return None

    def limit(self, value: float) -> float | None:
        """The most that a model at this value may spend."""
        return None

    def spent(self, selected: Sequence[int] | np.ndarray) -> float:
        """What some units take of a budget."""
        return len(selected)

    def steps_within(self, grid: np.ndarray, at_most: int | None) -> int:
        """How many of the first steps a rule may pick from."""
        return len(grid)

    def compared(self, grid: np.ndarray, keep: float | None) -> tuple[tuple[float, ...], int | None]:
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

    settings: ClassVar[tuple[str, ...]] = ("keep", "nu")
    mismatch = "is steered by a budget. Give keep or nu."

    def over(self, total: int, unit: str = "feature", prices: tuple[float, ...] = ()) -> Axis:
        return replace(MONEY if prices else self, total=total, unit=unit, prices=prices)

    def position(self, choice: Position) -> float | None:
        keep, nu, *_ = choice.position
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

    def limit(self, value: float) -> float:
        return whole_budget(value)

    def steps_within(self, grid: np.ndarray, at_most: int | None) -> int:
        return len(grid) if at_most is None else max(1, int(np.count_nonzero(grid <= at_most)))

    def compared(self, grid: np.ndarray, keep: float | None) -> tuple[tuple[float, ...], int | None]:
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


@dataclass(frozen=True)
class Money(Budget):
    """The most that the selected groups may cost, which ν is as a share of their total price."""

    key: str = "spend"

    settings = ("spend", "nu")
    mismatch = "is steered by a budget, which with prices is money. Give spend or nu."

    @cached_property
    def everything(self) -> float:
        return self.spent(range(len(self.prices)))

    def position(self, choice: Position) -> float | None:
        _, nu, _, spend = choice.position
        value = spend if nu is None else tidy(nu * self.everything)
        return None if value is None else self._payable(value)

    def _payable(self, value: float) -> float:
        if allowance(value) < min(self.prices):
            raise InputError(
                f"A budget of {amount(value)} buys nothing: the cheapest {self.unit} costs "
                f"{amount(min(self.prices))}. Spend at least that."
            )
        return min(value, self.everything)

    def settings_at(self, value: float) -> dict[str, Any]:
        return {"spend": float(value)}

    def share(self, value: Any) -> Any:
        return value / self.everything

    def limit(self, value: float) -> float:
        return value

    def spent(self, selected: Sequence[int] | np.ndarray) -> float:
        return total_price(self.prices[unit] for unit in selected)

    def compared(self, grid: np.ndarray, keep: float | None) -> tuple[tuple[float, ...], int | None]:
        """The budget `keep` is an amount."""
        spend = None if keep is None else self._payable(keep)
        values = grid.tolist() if len(grid) <= _MOST_AMOUNTS // 2 else grid[::-2].tolist()
        values = sorted({*values, *([] if spend is None else [spend])})
        return tuple(values), None if spend is None else values.index(spend)

    @property
    def title(self) -> str:
        return "Budget in money, and as ν"

    def place(self, value: float) -> str:
        return f"spending at most {amount(value)} of {amount(self.everything)}"


@dataclass(frozen=True)
class PanelSize(Budget):
    """The one step of a panel that the user named."""

    name: str = "the panel"

    settings = ()

    def over(self, total: int, unit: str = "feature", prices: tuple[float, ...] = ()) -> Axis:
        return replace(self, total=total, unit=unit)

    def position(self, choice: Position) -> None:
        return None

    def settings_at(self, value: float) -> dict[str, Any]:
        return {}

    def place(self, value: float) -> str:
        return f"{self.limit(value):,} of {counted(self.total, self.unit)}"


BUDGET = Budget()
MONEY = Money()
PANEL_SIZE = PanelSize()
COST = Axis("C", "C", "C")
LAMBDA = Axis("lam", "λ", "λ")
