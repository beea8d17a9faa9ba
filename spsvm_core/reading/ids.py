"""Match two lists of sample IDs that programs and people have spelt in their own ways."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from spsvm_core.wording import counted, quoted

_SAMPLE = 300
_LONGEST = 300
# Where an ID may start or end inside a longer name. STAR writes 'S01Aligned.out.bam'.
_EDGE = re.compile(r"^|$|(?<=[\W_])|(?=[\W_])|(?<=\d)(?=[a-z]{3})")


class Match(NamedTuple):
    rows: np.ndarray  # for each of our IDs its place among theirs, or -1
    notes: tuple[str, ...] = ()  # on those that are not spelt alike
    inside: bool = False  # whether one side's IDs are only a part of the other's
    doubt: str = ""  # why they could not be matched in that way

    @property
    def size(self) -> int:
        return int((self.rows >= 0).sum())


def loose_id(name: str) -> str:
    """An ID as R would rewrite it: 'TCGA-01' and 'tcga.01' agree, but '07' and '7' do not."""
    return re.sub(r"^x(?=\d)", "", re.sub(r"[-_. ]", ".", name.casefold()))


def _without_zeros(name: str) -> str:
    return name.lstrip("0") if name.isdecimal() else name


def match_ids(ours: Sequence[str], theirs: Sequence[str]) -> Match:
    """Exactly; then what is left, in ways that allow one reading only. '' matches nothing."""
    places = {name: row for row, name in reversed(list(enumerate(theirs))) if name}
    found = {name: name for name in ours if name in places}
    notes, inside, doubt = [], False, ""

    def add(pairs: dict[str, str], how: str) -> None:
        if pairs:
            our, their = next(iter(pairs.items()))
            notes.append(
                f"{counted(len(pairs), 'ID')} matched only {how}, as {quoted(our)} with {quoted(their)}."
            )
            found.update(pairs)

    def unmatched() -> tuple[list[str], list[str]]:
        used = set(found.values())
        return [n for n in dict.fromkeys(ours) if n and n not in found], [n for n in places if n not in used]

    if all(unmatched()):
        add(_paired(*unmatched(), loose_id, loose_id), "when case and punctuation were ignored")
        # Among all the IDs, so that '07' is not taken for '007' where there is a '7' too.
        pairs = _paired(list(dict.fromkeys(filter(None, ours))), list(places), _without_zeros, _without_zeros)
        lost, spare = map(set, unmatched())
        add({a: b for a, b in pairs.items() if a in lost and b in spare}, "when leading zeros were ignored")
    if not found and all(unmatched()):
        pairs, doubt = _inside(*unmatched())
        if not pairs and not doubt:
            pairs, doubt = _inside(*unmatched()[::-1])
            pairs = {our: their for their, our in pairs.items()}
        add(pairs, "through a shared prefix, suffix or path")
        inside = bool(pairs)
    return Match(
        np.array([places.get(found.get(name, ""), -1) for name in ours]), tuple(notes), inside, doubt
    )


def _paired(
    ours: list[str], theirs: list[str], our_key: Callable[[str], str], their_key: Callable[[str], str]
) -> dict[str, str]:
    """The IDs that have the same key, where no other on either side has it."""
    sides = []
    for names, key in ((ours, our_key), (theirs, their_key)):
        keys = list(map(key, names))
        counts = Counter(keys)
        sides.append({key: name for key, name in zip(keys, names, strict=True) if key and counts[key] == 1})
    return {name: sides[1][key] for key, name in sides[0].items() if key in sides[1]}


def _inside(long: list[str], short: list[str]) -> tuple[dict[str, str], str]:
    """The long IDs that are short ones within one prefix and suffix; or why that is in doubt."""
    known, sample = set(map(loose_id, short)), long[:: max(1, len(long) // _SAMPLE)]
    for whole in (loose_id, lambda name: loose_id(re.split(r"[\\/]", name)[-1])):
        by_affixes = defaultdict[tuple[str, str], dict[str, str]](dict)
        for name in sample:
            text = whole(name)
            edges = [edge.start() for edge in _EDGE.finditer(text)] if len(text) <= _LONGEST else []
            for place, start in enumerate(edges):
                for end in edges[place + 1 :]:
                    if text[start:end] in known:
                        by_affixes[text[:start], text[end:]][text[start:end]] = name
        best, *rest = sorted(by_affixes, key=lambda affixes: -len(by_affixes[affixes])) or [("", "")]
        if len(by_affixes[best]) < max(2, min(len(long), len(short)) * len(sample) / len(long) / 2):
            continue
        if rest and len(by_affixes[rest[0]]) > len(by_affixes[best]) / 2:
            first, second = (next(iter(by_affixes[affixes].values())) for affixes in (best, rest[0]))
            return {}, f"They could match in more than one way, as in {quoted(first)} and {quoted(second)}. "
        prefix, suffix = best
        return _paired(long, short, whole, lambda name: prefix + loose_id(name) + suffix), ""  # noqa: B023
    return {}, ""
