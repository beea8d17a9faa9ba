"""Groups suggested by the columns' names and types. Nothing here is given the label."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.groups.editing import add_groups
from spsvm_core.groups.group_set import Group, GroupSet

# A word is a run of digits or of letters, and a capital after a small letter starts a new one.
_WORD = re.compile(r"\d+|[^\W\d_](?:(?<![a-z])[A-Z]|[^\W\d_A-Z])*")


def _words(name: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(name)]


def _shared_start(sequences: Iterable[list[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*sequences, strict=False))))


def _gathered(keys: dict[str, str], name_of: Callable[[str, list[str]], str], n_columns: int) -> list[Group]:
    """A group for each key that two columns or more have, though not all of them. The largest come first."""
    members: dict[str, list[str]] = {}
    for column in sorted(keys):
        members.setdefault(keys[column], []).append(column)
    groups = [
        Group(name_of(key, m), tuple(m)) for key, m in sorted(members.items()) if 1 < len(m) < n_columns
    ]
    return largest_first(groups)


def largest_first(groups: Iterable[Group]) -> list[Group]:
    return list(add_groups(GroupSet(), sorted(groups, key=lambda g: (-len(g.members), g.name))).groups)


def _by_end(columns: Sequence[str], direction: int) -> list[Group]:
    words = {column: _words(column)[::direction] for column in columns}
    depth = _shared_start(words.values())  # what every name shares tells nothing apart

    def name_of(_: str, members: list[str]) -> str:
        shared = _shared_start(words[member] for member in members)
        spans = list(_WORD.finditer(members[0]))[::direction][:shared]
        return members[0][min(span.start() for span in spans) : max(span.end() for span in spans)]

    keys = {column: parts[depth] for column, parts in words.items() if len(parts) > depth}
    return _gathered(keys, name_of, len(columns))


def by_prefix(columns: Sequence[str]) -> list[Group]:
    """Columns that share their first word, after any that all the names have."""
    return _by_end(columns, 1)


def by_suffix(columns: Sequence[str]) -> list[Group]:
    """Columns that share their last word, before any that all the names have."""
    return _by_end(columns, -1)


def by_word(columns: Sequence[str]) -> list[Group]:
    """Each column goes with the rarest word that it shares: "radius" says more than "mean"."""
    words = {column: {word for word in _words(column) if not word.isdigit()} for column in columns}
    counts = Counter(word for parts in words.values() for word in parts)
    keys = {}
    for column, parts in words.items():
        if shared := [(counts[word], word) for word in parts if 1 < counts[word] < len(columns)]:
            keys[column] = min(shared)[1]

    def name_of(_: str, members: list[str]) -> str:
        common = set.intersection(*(words[member] for member in members))
        return " ".join(word for word in _WORD.findall(members[0]) if word.casefold() in common)

    return _gathered(keys, name_of, len(columns))


def by_variable(X: Any) -> list[Group]:
    """A group for each categorical variable, whether it is one column or was spread over 0/1 columns."""
    if not isinstance(X, pd.DataFrame):
        return []
    numeric = np.array([dtype.kind in "biuf" for dtype in X.dtypes], dtype=bool)
    groups = [Group(column, (column,)) for column in X.columns[~numeric]]
    values = X.loc[:, numeric].to_numpy(dtype=float)
    is_one = values == 1
    binary = (is_one | (values == 0) | np.isnan(values)).all(axis=0)
    position = {column: index for index, column in enumerate(X.columns[numeric]) if binary[index]}

    stems: dict[str, list[str]] = {}
    for column in sorted(position):
        for separator in re.finditer(r"(?<=\w)[\W_]|(?<=[a-z])(?=[A-Z\d])", column):
            stems.setdefault(column[: separator.start()], []).append(column)
    taken: set[str] = set()
    for stem in sorted(stems, key=len):
        members = stems[stem]
        if (
            len(members) > 1
            and taken.isdisjoint(members)
            and is_one[:, [position[m] for m in members]].sum(axis=1).max() == 1
        ):
            taken.update(members)
            name = max((s for s in stems if s.startswith(stem) and stems[s] == members), key=len)
            groups.append(Group(name, tuple(members)))
    return largest_first(groups)
