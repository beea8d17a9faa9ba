"""The estimators' friendly notations for groups, turned into column indices once."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from spsvm_core.arguments import check_number
from spsvm_core.errors import InputError


class Columns:
    """Finds columns by position or, for named input, by name."""

    def __init__(self, count: int, names: Iterable[str] | None) -> None:
        self.names: list[Hashable] = list(range(count)) if names is None else [str(name) for name in names]
        self._positions = None if names is None else {name: i for i, name in enumerate(self.names)}

    def find(self, columns: Any, where: str) -> list[int]:
        """Distinct positions, in order of name."""
        if isinstance(columns, str | Integral):
            columns = [columns]
        columns = list(columns)
        if len(columns) == len(self.names) and all(isinstance(flag, bool | np.bool_) for flag in columns):
            columns = np.flatnonzero(columns).tolist()
        return sorted({self._position(column, where) for column in columns}, key=self.names.__getitem__)  # type: ignore[arg-type]

    def _position(self, column: Any, where: str) -> int:
        if isinstance(column, str):
            if self._positions is None:
                raise InputError(
                    f"{where} names the column {column!r}, but X has no column names. "
                    "Pass a data frame, or use positions."
                )
            if column not in self._positions:
                raise InputError(f"{where} names the column {column!r}, which X does not have.")
            return self._positions[column]
        if (
            isinstance(column, bool)
            or not isinstance(column, Integral)
            or not 0 <= int(column) < len(self.names)
        ):
            raise InputError(
                f"{where} holds {column!r}, which is not a column. "
                f"Use names, or positions from 0 to {len(self.names) - 1}."
            )
        return int(column)


def index_groups(groups: Any, always_keep: Any, columns: Columns) -> tuple[dict[Any, list[int]], list[int]]:
    """The groups in order of name, and the always-kept columns, which leave any group that held them."""
    kept = [] if always_keep is None else columns.find(always_keep, "always_keep")
    named = (
        {}
        if groups is None
        else groups
        if isinstance(groups, Mapping)
        else _by_label(groups, len(columns.names))
    )
    found = {name: columns.find(members, f"The group {name!r}") for name, members in named.items()}
    if empty := [name for name, members in found.items() if not members]:
        raise InputError(f"The group {empty[0]!r} has no columns. Give it some, or leave it out.")
    taken = set(kept).union(*found.values())
    if kept:
        leaving = set(kept)
        found = {
            name: rest
            for name, members in found.items()
            if (rest := [i for i in members if i not in leaving])
        }
    for position, name in enumerate(columns.names):
        if position not in taken:
            while name in found:  # a group already has this column's name
                name = f"column {name}"
            found[name] = [position]
    order = sorted(found, key=lambda name: (0, name) if isinstance(name, Real) else (1, str(name)))
    return {name: found[name] for name in order}, kept


def weights_by_name(group_weights: Any, groups: Mapping[Any, list[int]]) -> dict[Any, float] | None:
    """From a mapping, where an absent group weighs 1, or from one weight a group in order of name."""
    if group_weights is None:
        return None
    if hasattr(group_weights, "items"):
        weights = dict(group_weights.items())
    elif len(group_weights) == len(groups):
        weights = dict(zip(groups, group_weights, strict=True))
    else:
        raise InputError(
            f"group_weights has {len(group_weights)} entries for {len(groups)} groups. "
            "Give one for each, or a mapping by name."
        )
    for name, weight in weights.items():
        if name not in groups:
            raise InputError(f"group_weights names {name!r}, which is not a group.")
        if not isinstance(weight, Real) or not 0 < float(weight) < np.inf:
            raise InputError(f"The weight of the group {name!r} is {weight!r}. It must be a positive number.")
    return weights


def prices_by_name(
    prices: Any, groups: Mapping[Any, list[int]], columns: Columns, given_groups: Any
) -> dict[Any, float] | None:
    """From a mapping, or a list: one price a column if no groups were given, else one a group by name.

    A price for what is always kept is passed over, since that lies outside the budget.
    """
    if prices is None:
        return None
    if not hasattr(prices, "items"):
        names, unit = (columns.names, "column") if given_groups is None else (list(groups), "group")
        if isinstance(prices, str) or not isinstance(prices, Collection) or len(prices) != len(names):
            raise InputError(
                f"prices must hold one price for each of the {len(names)} {unit}s, or map names to prices."
            )
        prices = dict(zip(names, prices, strict=True))
    given = dict(prices.items())
    in_groups = {column for members in groups.values() for column in members}
    known = {*groups, *(name for i, name in enumerate(columns.names) if i not in in_groups)}
    if given_groups is not None:
        known.update(
            given_groups if isinstance(given_groups, Mapping) else _by_label(given_groups, len(columns.names))
        )
    if unknown := [name for name in given if name not in known]:
        raise InputError(
            f"prices names {unknown[0]!r}, which is neither a group nor a column outside the groups."
        )
    if unpriced := [name for name in groups if given.get(name) is None]:
        others = f" or {len(unpriced) - 1:,} more" if len(unpriced) > 1 else ""
        raise InputError(
            f"There is no price for {unpriced[0]!r}{others}. Give each one a price: 0 means free."
        )
    for name in groups:
        check_number(f"The price of {name!r}", given[name], zero=True)
    return {name: float(given[name]) for name in groups}


def _by_label(labels: Any, n_columns: int) -> dict[Any, list[int]]:
    labels = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    if len(labels) != n_columns or not all(isinstance(label, Hashable) for label in labels):
        raise InputError(
            f"groups must hold one label for each of the {n_columns} columns, "
            "or map each group's name to its columns."
        )
    named: dict[Any, list[int]] = {}
    for position, label in enumerate(labels):
        if label is not None and label == label:  # None and NaN leave a column on its own
            named.setdefault(label, []).append(position)
    return named
