"""Named groups of columns, and what the user has said about each."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, get_args

from spsvm_core.errors import InputError
from spsvm_core.groups.money import checked_price
from spsvm_core.wording import quoted

Mark = Literal["free", "keep", "exclude"]
Ungrouped = Literal["alone", "together", "drop"]
Weighting = Literal["none", "size"]


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(map(str, names)))


def _require_one_of(what: str, value: str, options: object) -> None:
    if value not in get_args(options):
        raise InputError(f"{what} must be one of {', '.join(get_args(options))}, not {value!r}.")


@dataclass(frozen=True)
class Group:
    """Columns that are selected or dropped together. Members need not be in the present table."""

    name: str = "Group"
    members: tuple[str, ...] = ()
    note: str = ""
    mark: Mark = "free"
    price: float | None = None  # without one, it costs what its members do together

    def __post_init__(self) -> None:
        object.__setattr__(self, "members", _distinct(self.members))
        if not self.name.strip():
            raise InputError("A group needs a name.")
        _require_one_of("A group's mark", self.mark, Mark)
        if self.price is not None:
            object.__setattr__(self, "price", checked_price(self.name, self.price))


@dataclass(frozen=True)
class GroupSet:
    """Groups, which may overlap, with the marks and prices of single columns and the rule for the rest."""

    groups: tuple[Group, ...] = ()
    always_keep: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    enabled: bool = True
    ungrouped: Ungrouped = "alone"
    weighting: Weighting = "none"
    prices: tuple[tuple[str, float], ...] = ()  # of columns, in order of name
    use_prices: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "groups", tuple(self.groups))
        object.__setattr__(self, "always_keep", _distinct(self.always_keep))
        object.__setattr__(self, "excluded", _distinct(self.excluded))
        prices = ((str(name), checked_price(name, price)) for name, price in dict(self.prices).items())
        object.__setattr__(self, "prices", tuple(sorted(prices)))
        _require_one_of("The rule for ungrouped columns", self.ungrouped, Ungrouped)
        _require_one_of("The weighting", self.weighting, Weighting)
        for name, count in Counter(self.names).items():
            if count > 1:
                raise InputError(f"There is already a group called {quoted(name)}. Choose another name.")

    @classmethod
    def from_mapping(cls, groups: Mapping[str, Iterable[str]]) -> "GroupSet":
        return cls(tuple(Group(str(name), _distinct(members)) for name, members in groups.items()))

    @property
    def names(self) -> list[str]:
        return [group.name for group in self.groups]

    @property
    def is_priced(self) -> bool:
        """Whether the budget is money."""
        has_own = self.enabled and any(group.price is not None for group in self.groups)
        return self.use_prices and (has_own or bool(self.prices))

    @property
    def marked_kept(self) -> frozenset[str]:
        members = (member for group in self.groups if group.mark == "keep" for member in group.members)
        return frozenset((*self.always_keep, *members))

    def price_list(self) -> dict[str, float]:
        return dict(self.prices) | {g.name: g.price for g in self.groups if g.price is not None}

    def with_prices(self, prices: Mapping[str, float] | None) -> "GroupSet":
        """With these prices and no others. A name is a group's if there is such a group, else a column's."""
        if prices is not None and not hasattr(prices, "items"):
            raise InputError("prices must map each name to its price, as in {'bureau': 30, 'age': 0}.")
        given = {} if prices is None else {str(n): checked_price(n, price) for n, price in prices.items()}
        groups = tuple(replace(group, price=given.pop(group.name, None)) for group in self.groups)
        return replace(self, groups=groups, prices=tuple(given.items()), use_prices=True)

    def named(self, name: str) -> Group:
        for group in self.groups:
            if group.name == name:
                return group
        raise InputError(f"There is no group called {quoted(name)}.")

    def memberships(self) -> dict[str, list[str]]:
        """For each grouped column, the names of the groups that hold it."""
        holders: dict[str, list[str]] = {}
        for group in self.groups:
            for member in group.members:
                holders.setdefault(member, []).append(group.name)
        return holders

    def mentioned(self) -> list[str]:
        """Every column that is in a group or has a mark or a price, once."""
        members = (member for group in self.groups for member in group.members)
        return list(dict.fromkeys((*members, *self.always_keep, *self.excluded, *dict(self.prices))))
