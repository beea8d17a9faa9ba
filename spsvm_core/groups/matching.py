"""Finding the user's names among a table's columns, and saying how that went."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from spsvm_core.wording import counted, listed, quoted

NEAR_SCORE = 75  # one slip in a name of four letters
MAX_COMPARISONS = 30_000_000  # under a second; unknown names beyond it get no near matches


@dataclass(frozen=True)
class Matches:
    columns: dict[str, str]  # from each name that was found to its column
    unknown: dict[str, tuple[str, ...]]  # from each that was not to its near matches
    repeats: dict[str, list[str]] = field(default_factory=dict)  # a column's namesakes, such as 'IL6 (2)'

    @property
    def recased(self) -> dict[str, str]:
        return {name: column for name, column in self.columns.items() if name.strip() != column.strip()}

    def of(self, names: Iterable[str]) -> tuple[str, ...]:
        found = (self.columns[name] for name in names if name in self.columns)
        return tuple(
            dict.fromkeys(one for column in found for one in (column, *self.repeats.get(column, ())))
        )

    def notes(self) -> list[str]:
        notes = []
        if recased := self.recased:
            pairs = [f"{quoted(name)} as {quoted(column)}" for name, column in recased.items()]
            notes.append(f"{counted(len(pairs), 'name')} matched after a change of case: {_first(pairs)}.")
        if self.repeats:
            notes.append(
                f"The table has {listed(self.repeats)} more than once, and the name stands for them all."
            )
        if self.unknown:
            names = [
                quoted(n) + (f" (near {listed(near)})" if near else "") for n, near in self.unknown.items()
            ]
            notes.append(f"{counted(len(names), 'name')} matched no column: {_first(names)}.")
        return notes


def _first(phrases: list[str], most: int = 5) -> str:
    return ", ".join(phrases[:most]) + (f" and {len(phrases) - most:,} more" if len(phrases) > most else "")


def folded(name: str) -> str:
    """The form in which two names are compared: no case, no outer spaces, and accents composed."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def _loose(name: str) -> str:
    """Without case or punctuation, and without the X that R puts before a name that starts with no letter."""
    return re.sub(r"^x(?=[\W\d_])|[\W_]+", "", folded(name))


def counterparts(old: Iterable[str], new: Iterable[str]) -> dict[str, str]:
    """From each old column to its name among the new: its own, or the only one that is loosely the same."""
    old_names, new_names = set(old), set(new)

    def by_loose_name(names: set[str]) -> dict[str, str]:
        loose = {name: _loose(name) for name in names}
        counts = Counter(loose.values())
        return {key: name for name, key in loose.items() if key and counts[key] == 1}

    gone, come = by_loose_name(old_names - new_names), by_loose_name(new_names - old_names)
    return {name: name for name in old_names & new_names} | {
        gone[key]: come[key] for key in gone.keys() & come
    }


def match_names(names: Iterable[str], columns: Sequence[str], *, repeats: bool = False) -> Matches:
    """Match exactly, or else regardless of case if just one column fits. A near match is only ever a hint.

    With `repeats`, 'IL6' also stands for 'IL6 (2)', unless the names tell the two apart themselves.
    """
    exact = set(columns)
    by_fold: dict[str, list[str]] = {}
    for column in sorted(columns):
        by_fold.setdefault(folded(column), []).append(column)
    found, unknown = {}, []
    for name in dict.fromkeys(names):
        candidates = [name] if name in exact else by_fold.get(folded(name), [])
        if len(candidates) == 1:
            found[name] = candidates[0]
        else:
            unknown.append(name)

    near = _near_matches(unknown, sorted(columns)) if unknown else {}
    return Matches(found, near, _namesakes(set(found.values()), columns) if repeats else {})


def _namesakes(found: set[str], columns: Sequence[str]) -> dict[str, list[str]]:
    namesakes: dict[str, list[str]] = {}
    for column in columns:
        if (numbered := re.fullmatch(r"(.+) \(\d+\)", column)) and numbered[1] in found:
            namesakes.setdefault(numbered[1], []).append(column)
    return {name: others for name, others in namesakes.items() if found.isdisjoint(others)}


def _near_matches(names: list[str], columns: list[str]) -> dict[str, tuple[str, ...]]:
    from rapidfuzz import fuzz, process, utils

    near: dict[str, tuple[str, ...]] = dict.fromkeys(names, ())
    asked = [name for name in names[: MAX_COMPARISONS // max(len(columns), 1)] if utils.default_process(name)]
    scores = process.cdist(
        asked,
        columns,
        scorer=fuzz.ratio,
        processor=utils.default_process,
        score_cutoff=NEAR_SCORE,
        dtype=np.uint8,
    )
    for name, row in zip(asked, scores, strict=True):
        hits = np.flatnonzero(row > 0)
        near[name] = tuple(columns[hit] for hit in hits[np.argsort(100 - row[hits], kind="stable")][:3])
    return near


def pasted_names(text: str, columns: Sequence[str]) -> list[str]:
    """Split at line ends and tabs, then commas and semicolons, then spaces, but never inside a known name."""
    known = {folded(column) for column in columns}

    def pieces(part: str, separators: Sequence[str]) -> list[str]:
        for whole in (part.strip(), part.strip().strip("\"'[]")):
            if folded(whole) in known:
                return [whole]
        if separators:
            return [name for piece in re.split(separators[0], part) for name in pieces(piece, separators[1:])]
        words = whole.split()
        return words if any(folded(word) in known for word in words) else [whole] * bool(words)

    return pieces(text, (r"[\r\n\t]", r"[,;]"))
