"""A model written out in the table's own units, so that its predictions can be reproduced by hand."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spsvm_core.analysis.raw_model import RawModel
from spsvm_core.preprocessing.categorical import CategoryCode
from spsvm_core.preprocessing.ticks import boxes_of
from spsvm_core.selection.fitted_model import Effect, Factor
from spsvm_core.tasks.predictions.rule import PredictionRule
from spsvm_core.wording import quoted

KERNEL = "A kernel model has a weight for each of many training rows, and no short equation. Save the model."
_DIGITS = 6
_CONSTANT = ""


class _Basis(NamedTuple):
    """Some functions of a feature, as sums of printable terms: function j is Σ_i weights[i, j] × texts[i]."""

    texts: list[str]
    weights: np.ndarray


def equation_text(raw: RawModel, rule: PredictionRule) -> str:
    """One term a line for each score, then the steps from scores to a prediction, and then the notation."""
    if raw.model.feature_map is not None:
        return KERNEL
    writer = _Writer(raw)
    terms, lines = writer.terms(), []
    for k, name in enumerate(rule.score_names):
        lines.append(f"score{f' of {quoted(name)}' if name else ''} = {writer.number(terms[_CONSTANT][k])}")
        lines += [
            f"    {'-' if weights[k] < 0 else '+'} {writer.number(abs(weights[k]))} × {text}"
            for text, weights in terms.items()
            if text and weights[k]
        ]
    notation = writer.notation("\n".join(lines))
    return "\n".join([*lines, *rule.steps(), *(["", *notation] if notation else [])])


class _Writer:
    def __init__(self, raw: RawModel) -> None:
        self._raw, self._encoding = raw, raw.encoding
        # A column such as a year lies far from 0, so its term cancels against the constant.
        numeric = raw.encoding.numeric  # the factors of products are only here
        distances = [*raw.scaling["offset"] / raw.scaling["scale"], *numeric.offset / numeric.scale]
        cancelling = np.abs(distances).max(initial=1.0)
        self._digits = min(_DIGITS + int(np.log10(cancelling)), 17)

    def number(self, value: float) -> str:
        return f"{value + 0.0:.{self._digits}g}"

    def terms(self) -> dict[str, np.ndarray]:
        """From each term's text to its weight in each score."""
        model = self._raw.model
        terms: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(model.intercept)))
        terms[_CONSTANT] += model.intercept

        def add(basis: _Basis, values: np.ndarray) -> None:
            for text, weights in zip(basis.texts, basis.weights @ values.T, strict=True):
                terms[text] += weights

        curves = {curve.column: curve for curve in model.curves}
        for columns in self._raw.features.values():
            if code := self._category(columns[0]):
                levels = self._levels(code, columns)
                add(levels._replace(weights=levels.weights[:, 1:]), model.coef[:, columns])
                continue
            for column in columns:
                if curve := curves.get(column):
                    add(self._ramps(column, curve.knots), curve.values)
                    if curve.tails is not None:
                        add(self._tails(curve), curve.tails)
                else:
                    add(self._line(column), model.coef[:, [column]])
        for pair in model.pairs:
            first, second = self._factor(pair.first), self._factor(pair.second)
            table = first.weights @ pair.values @ second.weights.T
            for i, j in np.ndindex(table.shape[1:]):
                terms[" × ".join(filter(None, (first.texts[i], second.texts[j])))] += table[:, i, j]
        return terms

    def _category(self, column: int) -> CategoryCode | None:
        kind, place = self._encoding.origins[column]
        return self._encoding.categories[place] if kind == "category" else None

    def _factor(self, factor: Factor) -> _Basis:
        if factor.knots is not None:
            return self._ramps(factor.columns[0], factor.knots)
        code = self._category(factor.columns[0])
        assert code is not None
        return self._levels(code, list(factor.columns))

    def _input(self, place: int) -> str:
        name = self._encoding.numeric_names[place]
        if not self._encoding.numeric.floor[place]:
            return name
        return f"log2(1 + {name})" if self._encoding.inputs.sparse else f"log2({name})"

    def _value(self, column: int) -> str:
        """Of an encoded column that is no category's, before it is scaled."""
        (kind, place), encoding = self._encoding.origins[column], self._encoding
        if kind == "number":
            return self._input(place)
        if kind == "blank":
            return f"[{encoding.numeric_names[encoding.blanks[place]]} is blank]"
        offsets, scales = encoding.numeric.offset, encoding.numeric.scale
        return " × ".join(
            f"({self._less(self._input(i), offsets[i])}) / {self.number(scales[i])}"
            for i in (encoding.products.left[place], encoding.products.right[place])
        )

    def _less(self, value: str, amount: float) -> str:
        return f"{value} {'+' if amount < 0 else '-'} {self.number(abs(amount))}"

    def _line(self, column: int) -> _Basis:
        offset, scale = (self._raw.scaling[quantity][column] for quantity in ("offset", "scale"))
        return _Basis([_CONSTANT, self._value(column)], np.array([[-offset], [1.0]]) / scale)

    def _ramps(self, column: int, knots: np.ndarray) -> _Basis:
        """For the hat at each knot."""
        knots, value, hats = self._raw.in_units(column, knots), self._value(column), np.eye(len(knots))
        texts = [
            f"between({value}, {self.number(low)}, {self.number(high)})" for low, high in pairwise(knots)
        ]
        return _Basis(
            [_CONSTANT, *texts], np.vstack([hats[0], np.diff(hats, axis=0) / np.diff(knots)[:, None]])
        )

    def _tails(self, curve: Effect) -> _Basis:
        low, high = self._raw.in_units(curve.column, curve.knots[[0, -1]])
        value = self._value(curve.column)
        texts = [f"min({self._less(value, low)}, 0)", f"max({self._less(value, high)}, 0)"]
        return _Basis(texts, np.eye(2) / self._raw.scaling["scale"][curve.column])

    def _levels(self, code: CategoryCode, columns: list[int]) -> _Basis:
        """For 1, and then each of the category's encoded columns. The reference level needs no term."""
        name, factor = code.source, Factor(tuple(columns))
        if boxes := boxes_of(code.levels):
            rows = factor.terms(self._raw.rows(name, np.array([None, *boxes], dtype=object)))
            texts = [f"[{name} includes {box}]" for box in boxes]
        else:
            levels = self._raw.levels(name)
            rows = factor.terms(self._raw.level_rows(name, levels))
            unnamed = ["blank", "other"]
            if np.array_equal(rows[-2], rows[-1]):
                rows, unnamed = rows[:-1], ["blank or other"]
            texts = [f"[{name} = {level}]" for level in levels] + [f"[{name} is {kind}]" for kind in unnamed]
            texts = texts[1:]
        return _Basis([_CONSTANT, *texts], np.vstack([rows[0], rows[1:] - rows[0]]))

    def notation(self, text: str) -> list[str]:
        """What a reader of `text` has yet to be told."""
        encoding, lines = self._encoding, []
        if "between(" in text:
            lines.append("between(x, a, b) = min(max(x, a), b) - a")
        if "[" in text:
            lines.append("[…] is 1 where it is true, and otherwise 0.")
        lines += [
            f"The reference level of {code.source} is {levels[0]}, and “other” is any level not named here."
            for code in encoding.categories
            if not boxes_of(code.levels) and (levels := self._raw.levels(code.source))
        ]
        if encoding.inputs.sparse or not encoding.numeric_names:
            return lines
        fills = (f"{self._input(i)} = {self.number(fill)}" for i, fill in enumerate(encoding.numeric.fill))
        lines.append(f"A blank counts as: {'; '.join(fills)}.")
        floors = zip(encoding.numeric_names, encoding.numeric.floor, strict=True)
        if least := [f"{name} = {self.number(floor)}" for name, floor in floors if floor]:
            lines.append(f"Before its logarithm, a lower value is raised to: {'; '.join(least)}.")
        return lines
