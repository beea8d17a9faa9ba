"""What each column is for: what the user said, completed by guesses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from spsvm_core.errors import InputError
from spsvm_core.tables import guesses
from spsvm_core.tables.table import Table
from spsvm_core.wording import unknown

SINGLE_ROLES = ("label", "id", "subject", "split")
_LISTS = ("ignored", "features", "numbers", "categories")
_ABOUT_THE_LABEL: dict[str, Any] = {"positive": None, "threshold": None, "merged": (), "dropped": ()}


@dataclass(frozen=True)
class Roles:
    """What the user said about the columns and classes. Whatever is None or not listed is guessed."""

    label: str | None = None
    id: str | None = None
    subject: str | None = None  # rows of one subject stay in one fold
    split: str | None = None
    ignored: tuple[str, ...] = ()
    features: tuple[str, ...] = ()  # used although they look like IDs, dates or constants
    numbers: tuple[str, ...] = ()  # text to read as numbers
    categories: tuple[str, ...] = ()  # numbers or yes/no to read as categories
    positive: str | None = None
    threshold: float | None = None  # cuts a numeric label into "below" and "at or above"
    merged: tuple[tuple[str, str], ...] = ()  # (class, the class it joins)
    dropped: tuple[str, ...] = ()  # classes
    merge_spellings: bool = True


def complete_roles(table: Table, roles: Roles = Roles()) -> Roles:
    """With the label, ID, subject and split guessed where they were not given. A column gets one role."""
    given = {role: getattr(roles, role) for role in SINGLE_ROLES}
    for name in (*given.values(), *(name for field in _LISTS for name in getattr(roles, field))):
        if name is not None and name not in table.kinds:
            raise unknown("column", name, table.columns)
    found: dict[str, str | None] = dict.fromkeys(SINGLE_ROLES)
    for role in ("label", "split", "subject", "id"):
        if given[role] not in found.values() and (role == "label" or given[role] not in roles.ignored):
            found[role] = given[role]
    taken = {*found.values(), *roles.ignored, *roles.features}
    guessers = {
        "split": lambda: next((name for name in guesses.split_like(table) if name not in taken), None),
        "subject": lambda: guesses.guess_subject(table, taken),
        "id": lambda: guesses.guess_id(table, taken),
        "label": lambda: guesses.guess_label(table, taken),
    }
    for role, guess in guessers.items():
        if found[role] is None:
            hint = table.hints.get(role)
            found[role] = hint if hint is not None and hint not in taken else guess()
            taken.add(found[role])
    return replace(roles, **found)  # type: ignore[arg-type]


def left_out(table: Table, roles: Roles) -> dict[str, str]:
    """The columns that are left out by a guess, with the reasons. `roles` is complete."""
    spoken_for = {*(getattr(roles, role) for role in SINGLE_ROLES), *roles.ignored, *roles.features}
    spoken_for |= {*roles.numbers, *roles.categories}
    return {name: why for name, why in guesses.unusable(table).items() if name not in spoken_for}


def column_roles(table: Table, roles: Roles) -> dict[str, str]:
    """Every column's role: feature, ignored, or one of SINGLE_ROLES."""
    roles = complete_roles(table, roles)
    found = dict.fromkeys(table.columns, "feature")
    found |= dict.fromkeys((*roles.ignored, *left_out(table, roles)), "ignored")
    return found | {getattr(roles, role): role for role in SINGLE_ROLES if getattr(roles, role) is not None}


def column_kinds(table: Table, roles: Roles) -> dict[str, str]:
    return {
        **table.kinds,
        **dict.fromkeys(roles.numbers, "number"),
        **dict.fromkeys(roles.categories, "category"),
    }


def _edited(names: tuple[str, ...], chosen: Sequence[str], add: bool) -> tuple[str, ...]:
    return tuple(sorted({*names, *chosen} if add else set(names).difference(chosen)))


def with_role(roles: Roles, names: Sequence[str], role: str) -> Roles:
    """The roles after giving these columns one role: feature, ignored, or one of SINGLE_ROLES."""
    if role in SINGLE_ROLES and len(names) != 1:
        raise InputError(f"Only one column can be the {role}, and {len(names):,} were chosen. Choose one.")
    changes: dict[str, Any] = {single: None for single in SINGLE_ROLES if getattr(roles, single) in names}
    if role in SINGLE_ROLES:
        changes[role] = names[0]
    if changes.get("label", roles.label) != roles.label:
        changes |= _ABOUT_THE_LABEL
    ignored = _edited(roles.ignored, names, role == "ignored")
    return replace(
        roles, **changes, ignored=ignored, features=_edited(roles.features, names, role == "feature")
    )


def with_kind(roles: Roles, names: Sequence[str], kind: str) -> Roles:
    """The roles after making these columns a "number" or a "category". Any other kind restores the guess."""
    numbers = _edited(roles.numbers, names, kind == "number")
    return replace(roles, numbers=numbers, categories=_edited(roles.categories, names, kind == "category"))


def roles_within(table: Table, roles: Roles) -> Roles:
    """The roles without what they say about columns that this table lacks, as for a new version of a file."""
    changes: dict[str, Any] = {role: None for role in SINGLE_ROLES if getattr(roles, role) not in table.kinds}
    changes |= {
        field: tuple(name for name in getattr(roles, field) if name in table.kinds) for field in _LISTS
    }
    return replace(roles, **changes, **(_ABOUT_THE_LABEL if "label" in changes else {}))
