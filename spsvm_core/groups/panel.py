"""The names in a user's own panel, as the table and the groups spell them."""

from collections.abc import Sequence

from spsvm_core.errors import InputError
from spsvm_core.groups import GroupSet
from spsvm_core.groups.layout import standing
from spsvm_core.groups.matching import match_names, pasted_names
from spsvm_core.wording import listed, quoted


def nameable(groups: GroupSet, columns: Sequence[str]) -> list[str]:
    """What a panel may name: the groups in use, and then the table's `columns`."""
    return list(dict.fromkeys((*(groups.names if groups.enabled else ()), *columns)))


def spelt(panel: Sequence[str], groups: GroupSet, columns: Sequence[str]) -> tuple[str, ...]:
    """Regardless of case, and without what is always kept. `require_selectable` deals with other names."""
    found, kept = match_names(panel, nameable(groups, columns)).columns, standing(groups, columns).kept
    kept = kept.difference(groups.names) | {group.name for group in groups.groups if group.mark == "keep"}
    names = tuple(name for name in dict.fromkeys(found.get(n, n) for n in panel) if name not in kept)
    if panel and not names:
        raise InputError("All of the panel is always kept already. Free those columns, or add to the panel.")
    return names


def require_selectable(panel: Sequence[str], units: Sequence[str], known: Sequence[str]) -> None:
    """`units` are what can be selected, and `known` all that the table and the groups name."""
    if not (lacking := [name for name in panel if name not in units]):
        return
    if excluded := [name for name in lacking if name in known]:
        raise InputError(f"The panel names {listed(excluded)}, which is excluded. Free it, or take it out.")
    near = match_names(lacking, list(dict.fromkeys((*units, *known)))).unknown
    hints = [
        quoted(name) + (f" (near {listed(near[name])})" if near.get(name) else "") for name in lacking[:5]
    ]
    more = f" and {len(lacking) - 5:,} more" if len(lacking) > 5 else ""
    raise InputError(
        f"The panel names what is neither a feature nor a group: {', '.join(hints)}{more}. "
        "Correct the spelling, or take it out."
    )


def pasted_panel(text: str, known: Sequence[str]) -> tuple[tuple[str, ...], list[str]]:
    """The names that were found, and notes on the rest."""
    matches = match_names(pasted_names(text, known), known)
    if not matches.columns:
        raise InputError(" ".join([*matches.notes(), f"Paste names such as {listed(known[:3])}."]))
    return matches.of(matches.columns), matches.notes()
