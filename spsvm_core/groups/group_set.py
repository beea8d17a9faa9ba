"""Named groups of columns, and what the user has said about each."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from spsvm_core.errors import InputError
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

    def __post_init__(self) -> None:
        object.__setattr__(self, "members", _distinct(self.members))
        if not self.name.strip():
            raise InputError("A group needs a name.")
        _require_one_of("A group's mark", self.mark, Mark)


@dataclass(frozen=True)
class GroupSet:
    """Groups, which may overlap, with the marks on single columns and the rule for the rest."""

    groups: tuple[Group, ...] = ()
    always_keep: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    enabled: bool = True
    ungrouped: Ungrouped = "alone"
    weighting: Weighting = "none"

    def __post_init__(self) -> None:
        object.__setattr__(self, "groups", tuple(self.groups))
        object.__setattr__(self, "always_keep", _distinct(self.always_keep))
        object.__setattr__(self, "excluded", _distinct(self.excluded))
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
        """Every column that is in a group or has a mark, once."""
        members = (member for group in self.groups for member in group.members)
        return list(dict.fromkeys((*members, *self.always_keep, *self.excluded)))
