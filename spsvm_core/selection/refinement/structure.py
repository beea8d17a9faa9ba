"""What a refined model is made of: a line for each column of its groups, and some extras."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

# What an extra must gain, in log odds. The evidence already charges it for the freedom that it uses.
CURVE_COST = 1.5
_PAIR_COST = 2.0
_FINER_COST = 0.5  # for each step up in form

Kind = Literal["blank", "curve", "pair", "tails"]


class Extra(NamedTuple):
    """Something beyond the lines. A category goes by its first column.

    ======  ============================================  ==========================================
    kind    is                                            form
    ======  ============================================  ==========================================
    blank   the mark of a column's empty cells
    curve   a column's bends                              0, 1, 2: ever more knots
    pair    what two features add together                0: the product of their lines; 1, 2: finer
    tails   a trimmed column's far cells, given back      1: bar the isolated ones; 2: all
    ======  ============================================  ==========================================
    """

    kind: Kind
    columns: tuple[int, ...]
    form: int = 0
    variance: float = 1.0  # of the prior on each of its weights, which is one over their ridge

    @property
    def place(self) -> tuple[Kind, tuple[int, ...]]:
        """A model has at most one extra in each place."""
        return self.kind, self.columns

    def cost(self, n_features: int) -> float:
        """In a model that lists so many features."""
        if self.kind == "tails":
            return 0.0
        return (pair_cost(n_features) if self.kind == "pair" else CURVE_COST) + _FINER_COST * self.form


def pair_cost(n_features: int) -> float:
    """It allows for having tried every pair of so many features."""
    return _PAIR_COST + math.log(max(math.comb(n_features, 2), 1))


class Structure(NamedTuple):
    """The always-kept columns are in every model, and are not named here."""

    groups: frozenset[int] = frozenset()
    extras: tuple[Extra, ...] = ()  # sorted
    line_variance: float = 1.0  # the lines share one prior

    @property
    def weighted_extras(self) -> list[Extra]:
        """Those that have terms of their own."""
        return [extra for extra in self.extras if extra.kind != "tails"]

    def adding(self, extras: Iterable[Extra]) -> "Structure":
        """Each takes the place of any that is there."""
        by_place = {extra.place: extra for extra in (*self.extras, *extras)}
        return self._replace(extras=tuple(sorted(by_place.values())))

    def dropping(self, dropped: list[Extra]) -> "Structure":
        return self._replace(extras=tuple(extra for extra in self.extras if extra not in dropped))

    def forms(self, kind: Kind) -> dict[tuple[int, ...], int]:
        """Of the extras of one kind, by their columns."""
        return {extra.columns: extra.form for extra in self.extras if extra.kind == kind}
