"""From groups of named columns to the index form that the models take."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import median

from spsvm_core.groups.group_set import Group, GroupSet
from spsvm_core.groups.money import total_price
from spsvm_core.tables.quantities import whole_name
from spsvm_core.wording import listed

REST = "Ungrouped columns"


@dataclass(frozen=True)
class Layout:
    """Groups as indices of encoded columns, in order of name. It may be shared, so leave it as it is."""

    groups: dict[str, list[int]]
    weights: dict[str, float] | None
    always_keep: list[int]
    notes: tuple[str, ...]
    prices: dict[str, float] | None = None  # of those groups that have one, if the budget is money


@dataclass(frozen=True)
class Standing:
    """What the groups and marks make of each column. Only ``free`` groups can share a column."""

    free: dict[str, list[str]]
    kept: set[str]
    ungrouped: set[str]
    left_out: set[str]


def standing(group_set: GroupSet, columns: Iterable[str]) -> Standing:
    """Settle the marks: a column's own comes first, then a kept group, a free one, an excluded one."""
    columns = set(columns)
    present = columns.difference(group_set.excluded)
    marked: dict[str, set[str]] = {"keep": set(group_set.always_keep), "free": set(), "exclude": set()}
    for group in group_set.groups:
        marked[group.mark].update(group.members)
    kept = marked["keep"] & present
    contested = (present - kept) - (marked["exclude"] - marked["free"])

    free = {}
    for group in group_set.groups if group_set.enabled else ():
        if group.mark == "free" and (members := contested.intersection(group.members)):
            free[group.name] = sorted(members)
    ungrouped = contested.difference(*free.values())
    # With no group to choose among, leaving out the rest would leave nothing.
    if free and group_set.ungrouped == "drop":
        ungrouped = set()
    return Standing(free, kept, ungrouped, columns.difference(kept, ungrouped, *free.values()))


def used_columns(group_set: GroupSet, columns: Sequence[str]) -> list[str]:
    """The table columns that take part at all, in the order given."""
    left_out = standing(group_set, columns).left_out
    return [column for column in columns if column not in left_out]


def price_of(group_set: GroupSet) -> Callable[[str | None, Iterable[str]], float | None]:
    """From a group's name, if any, and its columns to its own price, or else theirs if they all have one."""
    own, of_columns = {group.name: group.price for group in group_set.groups}, dict(group_set.prices)

    def price(name: str | None, columns: Iterable[str]) -> float | None:
        if name is not None and own.get(name) is not None:
            return own[name]
        columns = set(columns)
        return total_price(map(of_columns.__getitem__, columns)) if columns <= of_columns.keys() else None

    return price


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, or else the first of "name (2)", "name (3)"... that is not `taken`."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def resolve(
    group_set: GroupSet, sources: Sequence[str], inputs_of: Callable[[str], Sequence[str]] | None = None
) -> Layout:
    """Lay the groups over encoded columns, of which the i-th comes from the feature ``sources[i]``.

    Given ``inputs_of``, a square or product joins the groups that hold all of its inputs.
    """
    sources = tuple(map(str, sources))
    inputs = zip(sources, map(tuple, map(inputs_of, sources)), strict=True) if inputs_of else ()
    products = tuple((source, own) for source, own in inputs if own != (source,))
    return _layout(group_set, sources, products)


@lru_cache(maxsize=1)  # the folds of a wide table all have one layout, which takes as long as their fits
def _layout(
    group_set: GroupSet, sources: tuple[str, ...], products: tuple[tuple[str, tuple[str, ...]], ...]
) -> Layout:
    positions: dict[str, list[int]] = {}
    for index, source in enumerate(sources):
        positions.setdefault(source, []).append(index)
    derived = {source: set(inputs) for source, inputs in products}
    state = standing(group_set, positions.keys() - derived.keys())
    units = {name: list(members) for name, members in state.free.items()}
    loose = state.ungrouped | _join_derived(units, derived)
    if state.free and loose and group_set.ungrouped == "together":
        units[unused_name(REST, units)] = list(loose)
    else:
        alone: dict[str, list[str]] = {}
        for feature in sorted(loose):  # the two numbers of such as '128/82' count as one
            alone.setdefault(whole_name(feature), []).append(feature)
        for name, features in alone.items():
            clash = name in state.free
            units[unused_name(f"{name} (column)", loose | units.keys()) if clash else name] = features

    def indices(features: Iterable[str]) -> list[int]:
        return [index for feature in sorted(features) for index in positions[feature]]

    groups = {name: indices(units[name]) for name in sorted(units)}
    weighted = group_set.enabled and group_set.weighting == "size" and groups
    weights = _size_weights(groups) if weighted else None
    prices, price = None, price_of(group_set)
    if group_set.is_priced:
        needs = {name: [c for f in units[name] for c in derived.get(f, (f,))] for name in groups}
        found = {name: price(name if name in state.free else None, needs[name]) for name in groups}
        prices = {name: value for name, value in found.items() if value is not None}
    return Layout(groups, weights, indices(state.kept), _notes(group_set, state), prices)


def _join_derived(units: dict[str, list[str]], derived: dict[str, set[str]]) -> set[str]:
    """Add each derived feature to the groups that hold all its inputs; return those with no such group."""
    holders: dict[str, set[str]] = {}
    for name, members in units.items() if derived else ():
        for member in members:
            holders.setdefault(member, set()).add(name)
    homeless = set()
    for feature, inputs in derived.items():
        homes = set.intersection(*(holders.get(column, set()) for column in inputs))
        for name in homes:
            units[name].append(feature)
        if not homes:
            homeless.add(feature)
    return homeless


def _size_weights(groups: dict[str, list[int]]) -> dict[str, float]:
    # Relative to the median, so that groups of equal size get weight 1 and C′ keeps its meaning.
    typical = median(map(len, groups.values()))
    return {name: (typical / len(members)) ** 0.5 for name, members in groups.items()}


def _notes(group_set: GroupSet, state: Standing) -> tuple[str, ...]:
    idle = sorted(g.name for g in group_set.groups if g.mark == "free" and g.name not in state.free)
    if idle and group_set.enabled:
        return (f"Groups with no column to select take no part: {listed(idle)}.",)
    return ()


def with_panel(group_set: GroupSet, panel: Sequence[str], columns: Sequence[str]) -> GroupSet:
    """So that each column that a panel names can be selected by itself, whatever groups hold it."""
    state, taken = standing(group_set, columns), set(group_set.names)
    present = set(columns).difference(group_set.excluded, state.kept, taken) if state.free else set()
    own = (Group(name, (name,)) for name in panel if name in present)
    return replace(group_set, groups=(*group_set.groups, *own))
