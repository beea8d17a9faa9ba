"""What each column is for: what the user said, completed by guesses."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal
from weakref import WeakKeyDictionary

from spsvm_core.errors import InputError
from spsvm_core.tables import follow_up, guesses
from spsvm_core.tables.normalising import Normalise
from spsvm_core.tables.quantities import part_names
from spsvm_core.tables.table import Table
from spsvm_core.wording import quoted, unknown

SINGLE_ROLES = ("label", "id", "subject", "split", "batch", "order", "frequency", "event")
_LISTS = ("ignored", "features", "numbers", "categories", "normalised")
ABOUT_THE_LABEL: dict[str, Any] = {
    "task": "auto",
    "event": None,
    "log_label": False,
    "positive": None,
    "threshold": None,
    "merged": (),
    "dropped": (),
}


@dataclass(frozen=True)
class Roles:
    """What the user said about the columns and classes. Whatever is None or not listed is guessed."""

    label: str | None = None
    id: str | None = None
    subject: str | Literal[False] | None = None  # its rows stay in one fold; False: each row is one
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
    batch: str | None = None
    leave_batch_out: bool = False  # each fold tests on one batch
    normalise: Normalise = "none"
    normalised: tuple[str, ...] = ()  # the columns; by default, all the measurements
    drop_repeats: bool = False  # rows that equal an earlier one in every feature
    task: str = "auto"  # or the name of one
    log_label: bool = False  # a regression predicts the label's base-2 logarithm
    order: str | Literal[False] | None = None  # each fold tests on later rows; False: at random
    frequency: str | None = None  # how many rows each stands for
    event: str | Literal[False] | None = None  # whether the label, a time, ended in it; False: guess none


_COMPLETED: WeakKeyDictionary[Table, dict[str, Roles]] = WeakKeyDictionary()


def complete_roles(table: Table, roles: Roles = Roles()) -> Roles:
    """With the single roles guessed where not given, and one role a column.

    The order is left to `make_dataset`, as it depends on the labels.
    """
    # Guessing reads every name, and one run of a page asks a dozen times.
    known, key = _COMPLETED.setdefault(table, {}), repr(roles)
    if key not in known:
        known[key] = _completed(table, roles)
    return known[key]


def _completed(table: Table, roles: Roles) -> Roles:
    given = {role: getattr(roles, role) for role in SINGLE_ROLES}
    for name in (*given.values(), *(name for field in _LISTS for name in getattr(roles, field))):
        if isinstance(name, str) and name not in table.kinds:
            raise unknown("column", name, table.columns)
    found: dict[str, Any] = dict.fromkeys(SINGLE_ROLES)
    for role in ("label", "split", "subject", "id", "batch", "order", "frequency", "event"):
        is_free = given[role] not in found.values() and (role == "label" or given[role] not in roles.ignored)
        if is_free or given[role] is False:
            found[role] = given[role]
    taken = {*found.values(), *roles.ignored, *roles.features}

    def first(names: Iterable[str | None], taken: Collection[str | None]) -> str | None:
        return next((name for name in names if name is not None and name not in taken), None)

    def guess(role: str) -> str | None:
        hint = table.hints.get(role)
        if role == "subject":
            # Ignoring an ID does not make its replicates independent.
            spoken_for = {*found.values(), *roles.features, table.hints.get("id"), table.hints.get("label")}
            return first((hint, *guesses.repeated_ids(table), *guesses.matched_sets(table)), spoken_for)
        if role == "frequency":
            return first(guesses.frequency_like(table), {*taken, table.hints.get("label")})
        if role == "batch":
            return first(
                guesses.batch_like(table),
                {*taken, *roles.numbers, *roles.categories, table.hints.get("label")},
            )
        if role == "split":
            return first((hint, *guesses.split_like(table)), taken)
        return first([hint], taken) or (guesses.guess_id if role == "id" else guesses.guess_label)(
            table, taken
        )

    for role in ("split", "frequency", "subject", "id", "batch", "label"):
        if found[role] is None:
            found[role] = guess(role)
            taken.add(found[role])
    spoken_for = {*roles.ignored, *roles.features, *roles.categories}
    spoken_for.update(name for role, name in found.items() if role not in ("label", "event"))
    found["label"], found["event"] = follow_up.label_and_event(table, roles, found["label"], spoken_for)
    if found["subject"] is None:
        found["subject"] = first(
            guesses.matched_sets(table, found["label"]), {*found.values(), *roles.features}
        )
    # With nothing else to predict, a few kinds of 'sample' are rather the classes.
    name = found["subject"] if found["label"] is None and roles.subject is None else None
    if name is not None and name not in roles.ignored and table.profile.distinct[name] < guesses.FEW_KINDS:
        found |= {"subject": None, "label": name}
    return replace(roles, **found)


def naming_column(table: Table, roles: Roles) -> str | None:
    """The ID, or else a subject that seldom repeats. `roles` is complete."""
    if roles.id is None and roles.subject and table.column(roles.subject).nunique() >= 0.9 * table.n_rows:
        return roles.subject
    return roles.id


def left_out(table: Table, roles: Roles) -> dict[str, str]:
    """The columns that are left out by a guess, with the reasons. `roles` is complete."""
    spoken_for = {*(getattr(roles, role) for role in SINGLE_ROLES), *roles.ignored, *roles.features}
    spoken_for |= {*roles.numbers, *roles.categories}
    reasons = guesses.unusable(table) | dict.fromkeys(follow_up.outcome_columns(table, roles), "follow-up")
    for name in spoken_for.difference(roles.numbers):
        if table.kinds.get(name) == "pair":
            reasons |= {part: f"a part of {quoted(name)}" for part in part_names(name) if part in table.kinds}
    spoken_for -= {name for name in roles.numbers if table.kinds.get(name) == "pair"}  # its parts are numbers
    return {name: why for name, why in reasons.items() if name not in spoken_for}


def column_roles(table: Table, roles: Roles) -> dict[str, str]:
    """Every column's role: feature, ignored, or one of SINGLE_ROLES."""
    roles = complete_roles(table, roles)
    found = dict.fromkeys(table.columns, "feature")
    found |= dict.fromkeys((*roles.ignored, *left_out(table, roles)), "ignored")
    return found | {getattr(roles, role): role for role in SINGLE_ROLES if getattr(roles, role)}


def column_kinds(table: Table, roles: Roles) -> dict[str, str]:
    """Each column's type, with those that `roles` overrides."""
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
        changes = ABOUT_THE_LABEL | changes
    if changes.get("batch", "") is None:
        changes["leave_batch_out"] = False
    ignored = _edited(roles.ignored, names, role == "ignored")
    return replace(
        roles, **changes, ignored=ignored, features=_edited(roles.features, names, role == "feature")
    )


def with_kind(roles: Roles, names: Sequence[str], kind: str) -> Roles:
    """The roles after making these columns a "number" or a "category". Any other kind restores the guess."""
    numbers = _edited(roles.numbers, names, kind == "number")
    return replace(roles, numbers=numbers, categories=_edited(roles.categories, names, kind == "category"))


def with_new_names(roles: Roles, names: Mapping[str, str]) -> Roles:
    """The roles for a table whose columns are spelt differently. `names` goes from the old to the new."""
    changes: dict[str, Any] = {role: names.get(old := getattr(roles, role), old) for role in SINGLE_ROLES}
    changes |= {field: tuple(names.get(name, name) for name in getattr(roles, field)) for field in _LISTS}
    return replace(roles, **changes)


def roles_within(table: Table, roles: Roles) -> Roles:
    """The roles without what they say about columns that this table lacks, as for a new version of a file."""
    changes: dict[str, Any] = {
        role: None for role in SINGLE_ROLES if getattr(roles, role) not in (False, *table.kinds)
    }
    changes |= {
        field: tuple(name for name in getattr(roles, field) if name in table.kinds) for field in _LISTS
    }
    return replace(roles, **changes | (ABOUT_THE_LABEL if "label" in changes else {}))
