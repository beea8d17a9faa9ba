"""Edits, each from one group set to the next, and the history that undoes them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from spsvm_core.errors import InputError
from spsvm_core.groups.group_set import Group, GroupSet, Mark
from spsvm_core.groups.layout import price_of, unused_name
from spsvm_core.groups.money import total_price

MAX_UNDO = 500


def _changed(group_set: GroupSet, target: str, **changes: Any) -> GroupSet:
    old = group_set.named(target)
    return replace(
        group_set, groups=tuple(replace(g, **changes) if g is old else g for g in group_set.groups)
    )


def _without(names: Iterable[str], unwanted: Iterable[str]) -> tuple[str, ...]:
    unwanted = set(unwanted)
    return tuple(name for name in names if name not in unwanted)


def _tidy(name: str) -> str:
    return " ".join(name.split())


def add_groups(group_set: GroupSet, groups: Iterable[Group]) -> GroupSet:
    """Append groups. One that is there already is skipped, and a taken name gets a number."""
    result = {group.name: group for group in group_set.groups}
    for group in groups:
        if group.name not in result or set(result[group.name].members) != set(group.members):
            name = unused_name(group.name, result)
            result[name] = replace(group, name=name)
    return replace(group_set, groups=tuple(result.values()))


def combine(group_set: GroupSet, other: GroupSet) -> GroupSet:
    """Add another set's groups and its columns' marks and prices, keeping this one's options."""
    group_set = mark_columns(add_groups(group_set, other.groups), other.always_keep, "keep")
    group_set = replace(group_set, prices=(*group_set.prices, *other.prices))
    return mark_columns(group_set, other.excluded, "exclude")


def create(group_set: GroupSet, name: str, members: Sequence[str]) -> GroupSet:
    if not members:
        raise InputError("A new group needs at least one column. Tick some first.")
    group = Group(unused_name(_tidy(name) or "Group", group_set.names), tuple(members))
    return replace(group_set, groups=(*group_set.groups, group))


def rename(group_set: GroupSet, group: str, name: str) -> GroupSet:
    return _changed(group_set, group, name=_tidy(name))


def annotate(group_set: GroupSet, group: str, note: str) -> GroupSet:
    return _changed(group_set, group, note=note.strip())


def add_members(group_set: GroupSet, group: str, members: Sequence[str]) -> GroupSet:
    return _changed(group_set, group, members=(*group_set.named(group).members, *members))


def remove_members(group_set: GroupSet, group: str, members: Sequence[str]) -> GroupSet:
    return _changed(group_set, group, members=_without(group_set.named(group).members, members))


def ungroup(group_set: GroupSet, members: Sequence[str]) -> GroupSet:
    """Take columns out of every group."""
    leaving = set(members)
    groups = (
        g if leaving.isdisjoint(g.members) else replace(g, members=_without(g.members, leaving))
        for g in group_set.groups
    )
    return replace(group_set, groups=tuple(groups))


def move_members(
    group_set: GroupSet, group: str, members: Sequence[str], source: str | None = None
) -> GroupSet:
    """Put columns into ``group``, taking them out of ``source``, or by default out of every other group."""
    emptied = ungroup(group_set, members) if source is None else remove_members(group_set, source, members)
    return _changed(emptied, group, members=(*group_set.named(group).members, *members))


def split(group_set: GroupSet, group: str, members: Sequence[str], name: str = "") -> GroupSet:
    """Move some members into a new group, which stands next to the old one and has its mark."""
    old = group_set.named(group)
    staying = _without(old.members, members)
    if not staying or staying == old.members:
        raise InputError("To split a group, tick some of its members, but not all.")
    new = Group(
        unused_name(_tidy(name) or group, group_set.names), _without(old.members, staying), mark=old.mark
    )
    place = group_set.groups.index(old)
    groups = (*group_set.groups[:place], replace(old, members=staying), new, *group_set.groups[place + 1 :])
    return replace(group_set, groups=groups)


def merge(group_set: GroupSet, groups: Sequence[str], name: str = "") -> GroupSet:
    """One group in the place of the first, with their members, notes and prices. Mixed marks give "free"."""
    parts = [group_set.named(group) for group in dict.fromkeys(groups)]
    if len(parts) < 2:
        raise InputError("To merge, tick two groups or more.")
    rest = dissolve(group_set, [part.name for part in parts[1:]])
    prices = [price for part in parts if (price := price_of(group_set)(part.name, part.members)) is not None]
    has_own = any(part.price is not None for part in parts)
    joined = " + ".join(part.name for part in parts)
    name = _tidy(name) or (joined if len(joined) <= 60 else f"{parts[0].name} + {len(parts) - 1} more")
    return _changed(
        rest,
        parts[0].name,
        name=unused_name(name, _without(rest.names, [parts[0].name])),
        members=tuple(member for part in parts for member in part.members),
        note=" ".join(dict.fromkeys(part.note for part in parts if part.note)),
        mark=parts[0].mark if len({part.mark for part in parts}) == 1 else "free",
        price=total_price(prices) if has_own else None,
    )


def dissolve(group_set: GroupSet, groups: Sequence[str]) -> GroupSet:
    going = set(groups)
    return replace(group_set, groups=tuple(group for group in group_set.groups if group.name not in going))


def mark_groups(group_set: GroupSet, groups: Sequence[str], mark: Mark) -> GroupSet:
    """With the groups of these names marked "free", "keep" or "exclude"."""
    chosen = set(groups)
    marked = (replace(group, mark=mark) if group.name in chosen else group for group in group_set.groups)
    return replace(group_set, groups=tuple(marked))


def mark_columns(group_set: GroupSet, members: Sequence[str], mark: Mark) -> GroupSet:
    def updated(names: tuple[str, ...], joining: bool) -> tuple[str, ...]:
        return (*names, *members) if joining else _without(names, members)

    return replace(
        group_set,
        always_keep=updated(group_set.always_keep, mark == "keep"),
        excluded=updated(group_set.excluded, mark == "exclude"),
    )


def set_price(
    group_set: GroupSet, price: float | None, groups: Sequence[str] = (), members: Sequence[str] = ()
) -> GroupSet:
    """One price for each of some groups and columns. None takes theirs away."""
    chosen, leaving = set(groups), set(members)
    prices = [pair for pair in group_set.prices if pair[0] not in leaving]
    return replace(
        group_set,
        groups=tuple(replace(g, price=price) if g.name in chosen else g for g in group_set.groups),
        prices=(*prices, *((name, price) for name in members if price is not None)),
    )


def add_prices(group_set: GroupSet, prices: Mapping[str, float]) -> GroupSet:
    """These prices, by name, beside those that it has."""
    new = group_set.with_prices(prices)
    pairs = zip(group_set.groups, new.groups, strict=True)
    groups = tuple(old if group.price is None else group for old, group in pairs)
    return replace(new, groups=groups, prices=(*group_set.prices, *new.prices))


def rename_columns(group_set: GroupSet, names: Mapping[str, str]) -> GroupSet:
    """For a table whose columns are spelt differently. `names` goes from the old to the new."""

    def renamed(columns: Iterable[str]) -> tuple[str, ...]:
        return tuple(names.get(column, column) for column in columns)

    return replace(
        group_set,
        groups=tuple(replace(group, members=renamed(group.members)) for group in group_set.groups),
        always_keep=renamed(group_set.always_keep),
        excluded=renamed(group_set.excluded),
        prices=tuple((names.get(column, column), price) for column, price in group_set.prices),
    )


def absent_names(group_set: GroupSet, columns: Iterable[str]) -> list[str]:
    """The members and marked columns that a table lacks."""
    return list(_without(group_set.mentioned(), columns))


def forget(group_set: GroupSet, members: Sequence[str]) -> GroupSet:
    """Remove every mention of these columns, and the groups that this empties."""
    result = set_price(mark_columns(ungroup(group_set, members), members, "free"), None, members=members)
    pairs = zip(group_set.groups, result.groups, strict=True)
    return dissolve(result, [old.name for old, new in pairs if old.members and not new.members])


@dataclass
class History:
    """The present group set, and on either side of it the others, each with the edit that lies between."""

    present: GroupSet
    past: list[tuple[str, GroupSet]] = field(default_factory=list)
    future: list[tuple[str, GroupSet]] = field(default_factory=list)

    def record(self, description: str, group_set: GroupSet) -> None:
        if group_set != self.present:
            self.past = [*self.past[1 - MAX_UNDO :], (description, self.present)]
            self.present, self.future = group_set, []

    def undo(self) -> str | None:
        """Step back, and return the description of the edit undone, if there was one."""
        return self._step(self.past, self.future)

    def redo(self) -> str | None:
        return self._step(self.future, self.past)

    def _step(self, source: list[tuple[str, GroupSet]], other: list[tuple[str, GroupSet]]) -> str | None:
        if not source:
            return None
        description, group_set = source.pop()
        other.append((description, self.present))
        self.present = group_set
        return description
