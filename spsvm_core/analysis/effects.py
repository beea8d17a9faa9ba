"""What a paper states of each feature: an odds ratio, or whatever the task makes of a change in the score."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from spsvm_core.analysis.raw_model import RawModel
from spsvm_core.frames import dense
from spsvm_core.preprocessing.categorical import UNKNOWN
from spsvm_core.preprocessing.ticks import boxes_of
from spsvm_core.selection.fitted_model import FittedModel, hats
from spsvm_core.selection.refinement.ridge import MOST_FACTORED, minimise
from spsvm_core.tasks import Task
from spsvm_core.tasks.losses import Loss, Slopes
from spsvm_core.tasks.predictions.rule import PredictionRule
from spsvm_core.wording import figure_of

COULD_BE_CHANCE = "No interval: it could be chance."
TOO_MANY_TERMS = "No interval: too many terms for these rows."
REFERENCE = "reference"
MOST_FEATURES = 500
MOST_LEVELS = 50
_MOST_WEIGHTS = 1500
_RIDGE = 0.01  # on scaled terms. It only keeps the fit finite where the classes lie apart.
_PAIR_SIZE = 0.2  # tightens that ridge on a pair's table, of which some corners hold no rows
_AVERAGED_ROWS = 2000
_TOLERANCE = 1e-6  # of the loss
_CELLS_AT_ONCE = 2_000_000


class Sample(NamedTuple):
    """The training rows."""

    task: Task
    X: Any  # encoded, with just the model's columns
    y: np.ndarray
    units: np.ndarray | None  # rows that share one are not independent
    yes_no: Collection[str]  # the features whose yes is 1 and no is 0


class _Change(NamedTuple):
    """From one value of a feature to another."""

    feature: str
    text: str
    columns: list[int]
    before: np.ndarray  # of those encoded columns
    after: np.ndarray


def effects_table(
    raw: RawModel, rule: PredictionRule, sample: Sample, trusted: Collection[str]
) -> pd.DataFrame:
    """One row for each change in a feature, and with many classes for each class against the first.

    The effect is the model's own, averaged over the training rows if it depends on another feature.
    The `trusted` features, which were not picked by chance, also get a 95% interval. It comes from an
    unshrunk fit of just those features, and is widened towards the model's own, shrunk effect.
    """
    titles = ["feature", "change", rule.effect_title, "low", "high", "note"]
    names = rule.score_names
    if raw.model.feature_map is not None or not raw.features:
        return pd.DataFrame(columns=titles)
    model = replace(raw.model, limits=(-np.inf, np.inf))
    versus = np.ones((1, 1)) if len(names) == 1 else np.eye(len(names))[1:] - np.eye(len(names))[0]
    refit = _Refit.of(model, sorted(c for name in trusted for c in raw.features.get(name, ())), sample)
    # Only a pair makes a change depend on the rest of the row.
    rows = dense(sample.X[sample.task.sample(sample.y, _AVERAGED_ROWS if model.pairs else 1)])
    lines = []
    for change in (change for feature in _heaviest(raw) for change in _changes(raw, feature, sample)):
        before, after = rows.copy(), rows.copy()
        before[:, change.columns], after[:, change.columns] = change.before, change.after
        own = versus @ (model.scores(after) - model.scores(before)).mean(axis=0)
        ends, notes = np.full((2, len(own)), np.nan), [_pair_note(raw, change.feature)]
        if change.text.endswith(f"({REFERENCE})"):
            notes = []
        elif change.feature not in trusted:
            notes.append(COULD_BE_CHANCE)
        elif refit is None:
            notes.append(TOO_MANY_TERMS)
        else:
            ends = _around(own, *refit.estimate(before, after, versus))
        note = " ".join(filter(None, notes))
        lines += [
            [change.feature, change.text, *found, note] for found in rule.effect(np.vstack([own, ends])).T
        ]
    table = pd.DataFrame(lines, columns=titles)
    if len(names) > 1:
        table.insert(2, "class", np.resize([f"{name} vs {names[0]}" for name in names[1:]], len(table)))
    return table


def _around(own: np.ndarray, unshrunk: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """The ends of what holds both the unshrunk interval and the same shrunk to the model's own effect."""
    shrunk = reach * np.minimum(np.abs(own) / np.maximum(np.abs(unshrunk), 1e-300), 1)
    return np.array([np.minimum(unshrunk - reach, own - shrunk), np.maximum(unshrunk + reach, own + shrunk)])


def _heaviest(raw: RawModel) -> list[str]:
    sizes = raw.model.sizes(len(raw.model.columns))
    return sorted(raw.features, key=lambda name: -sizes[raw.features[name]].sum())[:MOST_FEATURES]


def _pair_note(raw: RawModel, feature: str) -> str:
    pairs = [{raw.feature_of(pair.first), raw.feature_of(pair.second)} for pair in raw.model.pairs]
    partners = [partner for pair in pairs if feature in pair for partner in pair - {feature}]
    return f"An average: it depends on {', '.join(partners)}." if partners else ""


def _changes(raw: RawModel, feature: str, sample: Sample) -> Iterator[_Change]:
    columns = raw.features[feature]
    kinds = [raw.encoding.origins[column][0] for column in columns]
    if kinds[0] == "category":
        yield from _level_changes(raw, feature, columns)
        return
    for column, kind in zip(columns, kinds, strict=True):
        if kind == "blank":
            yield _Change(feature, "blank vs its filled-in value", [column], np.zeros(1), np.ones(1))
            continue
        for text, before, after in _steps(raw, column, sample):
            yield _Change(feature, text, [column], np.array([before]), np.array([after]))


def _level_changes(raw: RawModel, feature: str, columns: list[int]) -> Iterator[_Change]:
    code = raw.encoding.categories[raw.encoding.origins[columns[0]][1]]
    if boxes := boxes_of(code.levels):
        values, texts = [None, *boxes], [f"none ticked ({REFERENCE})", *(f"{box} ticked" for box in boxes)]
    elif levels := raw.levels(feature)[:MOST_LEVELS]:
        values, texts = (
            [*levels],
            [f"{levels[0]} ({REFERENCE})", *(f"{own} vs {levels[0]}" for own in levels[1:])],
        )
        if code.missing not in (UNKNOWN, *code.levels.values()):
            values, texts = [*values, None], [*texts, f"blank vs {levels[0]}"]
    else:
        return
    rows = dense(raw.rows(feature, np.array(values, dtype=object))[:, columns])
    for text, row in zip(texts, rows, strict=True):
        yield _Change(feature, text, columns, rows[0], row)


def _steps(raw: RawModel, column: int, sample: Sample) -> list[tuple[str, float, float]]:
    """A number's changes, each as its words and two encoded values."""
    (kind, place), scale = raw.encoding.origins[column], raw.scaling["scale"][column]
    values = dense(sample.X[:, [column]])[:, 0]
    is_logged = kind == "number" and raw.encoding.numeric.floor[place] > 0
    is_sparse = raw.encoding.inputs.sparse
    bent = {curve.column for curve in raw.model.curves} | {
        c for pair in raw.model.pairs for c in pair.columns
    }
    if raw.encoding.sources[column] in sample.yes_no:
        return [("yes vs no", values.min(), values.max())]
    if column not in bent:
        if is_logged:
            return [("per doubling of 1 + the value" if is_sparse else "per doubling", 0.0, 1 / scale)]
        # One unit of an income, or of a tiny concentration, would give a ratio that cannot be read.
        spread = values.std() * scale
        step = 1.0 if 0.1 <= spread < 100 or not spread else 10 ** np.floor(np.log10(spread))
        return [("per unit" if step == 1 else f"per {step:,.12g} units", 0.0, step / scale)]

    def shown(encoded: float) -> str:
        value = float(raw.in_units(column, np.array(encoded)))
        return figure_of(round(2**value - is_sparse if is_logged else value, 12) + 0.0)

    low, middle, high = np.quantile(values, [0.1, 0.5, 0.9], method="nearest")
    ends = [low, high] if low < high else [values.min(), values.max()]
    return [(f"{shown(end)} vs {shown(middle)} (the median)", middle, end) for end in ends if end != middle]


def _terms(model: FittedModel, columns: list[int], X: np.ndarray) -> np.ndarray:
    """Shape (N, terms): 1, then the lines, curves and pairs that `model` has in these columns."""
    curves = [curve for curve in model.curves if curve.column in columns]
    blocks = [
        np.ones((len(X), 1)),
        X[:, np.setdiff1d(columns, [curve.column for curve in curves]).astype(int)],
    ]
    for curve in curves:
        x = X[:, curve.column]
        blocks.append(hats(x, curve.knots))
        if curve.tails is not None:
            beyond = np.column_stack([np.minimum(x - curve.knots[0], 0), np.maximum(x - curve.knots[-1], 0)])
            blocks.append(beyond[:, curve.tails.any(axis=0)])
    for pair in model.pairs:
        if set(pair.columns) <= set(columns):
            first = pair.first.terms(X) @ _shapes(np.hstack(list(pair.values)))
            second = pair.second.terms(X) @ _shapes(np.vstack(list(pair.values)).T)
            blocks.append(_PAIR_SIZE * (first[:, :, None] * second[:, None, :]).reshape(len(X), -1))
    return np.hstack(blocks)


def _shapes(table: np.ndarray) -> np.ndarray:
    """The few shapes that the columns of a pair's table are mixed from, each of about unit height."""
    return scipy.linalg.orth(table, rcond=1e-6) * np.sqrt(len(table))


def _hessian(loss: Loss, slopes: Slopes, terms: np.ndarray) -> np.ndarray:
    """Of the flattened weights, with what ties the scores or the rows together. `terms` is (N, terms)."""
    rows = []
    for score in np.eye(loss.n_scores):
        for some in np.array_split(terms.T, 1 + terms.size * loss.n_scores // _CELLS_AT_ONCE):
            products = [loss.hessian_times(slopes, np.outer(score, term)) for term in some]
            rows.append(np.reshape(products, (-1, len(terms))) @ terms)
    return np.vstack(rows).reshape(loss.n_scores * terms.shape[1], -1)


class _Refit(NamedTuple):
    """The task's maximum-likelihood fit of some of a model's terms."""

    model: FittedModel
    columns: list[int]
    weights: np.ndarray  # (scores, terms), in the label's units
    covariances: list[np.ndarray]  # of the flattened weights: the usual one, and the sandwich
    freedom: int

    @classmethod
    def of(cls, model: FittedModel, columns: list[int], sample: Sample) -> "_Refit | None":
        n_rows, n_scores = len(sample.y), len(model.coef)
        n_terms = _terms(model, columns, dense(sample.X[:1])).shape[1]
        if not columns or n_terms > min(n_rows / 3, MOST_FACTORED) or n_terms * n_scores > _MOST_WEIGHTS:
            return None
        terms, scale = _terms(model, columns, dense(sample.X)), sample.task.scale(sample.y)
        terms[:, 1:] -= terms[:, 1:].mean(axis=0)
        n_lines = len(set(columns) - {curve.column for curve in model.curves})
        sizes = np.ones(n_terms)
        sizes[1 : 1 + n_lines] = [deviation or 1.0 for deviation in terms[:, 1 : 1 + n_lines].std(axis=0)]
        terms /= sizes
        y = sample.y if scale is None else (sample.y - scale.mean) / scale.deviation
        loss = sample.task.loss(y, np.ones(n_rows))

        start, ridge = np.zeros((n_scores, n_terms)), np.full(n_terms, _RIDGE)
        fit = minimise(loss, terms.T, ridge, start, _TOLERANCE)
        flat, slopes = fit.coef.ravel(), fit.slopes
        hessian = _hessian(loss, slopes, terms)
        inverse = np.linalg.inv(hessian + _RIDGE * np.eye(len(flat)))

        # The criterion is the log-likelihood. Its slope by the loss is 1, or one over the noise's variance.
        value = max(slopes.value, 1e-6)
        dispersion = 1e-4 * value / (loss.criterion(1.0001 * value) - loss.criterion(value))
        gradients = loss.gradients_by_row(slopes, terms)
        if sample.units is not None:
            gradients = pd.DataFrame(gradients).groupby(sample.units).sum().to_numpy()
        pulls = gradients @ inverse
        n_units, spent = len(pulls), n_rows / (n_rows - n_terms)
        covariances = [dispersion * inverse, pulls.T @ pulls * n_units / max(n_units - 1, 1)]
        unit = np.tile((1.0 if scale is None else scale.deviation) / sizes, n_scores)
        covariances = [spent * covariance * np.outer(unit, unit) for covariance in covariances]
        freedom = max(min(n_units - 1, n_rows - n_terms), 1)
        return cls(model, columns, (flat * unit).reshape(n_scores, -1), covariances, freedom)

    def estimate(self, before: np.ndarray, after: np.ndarray, versus: np.ndarray) -> tuple[Any, Any]:
        """The mean change from some encoded rows to others, and half its 95% interval.

        There is one of each for each contrast of scores in `versus`.
        """
        change = _terms(self.model, self.columns, after) - _terms(self.model, self.columns, before)
        contrasts = np.kron(versus, change.mean(axis=0))
        variance = np.max([((contrasts @ own) * contrasts).sum(axis=1) for own in self.covariances], axis=0)
        reach = scipy.special.stdtrit(self.freedom, 0.975) * np.sqrt(variance.clip(0))
        return contrasts @ self.weights.ravel(), reach
