"""From scores to probabilities, and how true some probabilities are."""

from dataclasses import dataclass

import numpy as np

from spsvm_core.tasks.evaluation import Estimate, Z, wilson

# The gain in deviance that chance gives the best point of a path about once in ten times.
_CHANCE_GAIN = 4.0
_MOST_STEPS = 100
_LEAST_REACH = 3.0  # in log-odds or margins: a score this near to the bulk is never pulled in


def by_class(scores: np.ndarray) -> np.ndarray:
    """A two-class score becomes the second class's lead over the first."""
    return np.concatenate([np.zeros_like(scores), scores], axis=-1) if scores.shape[-1] == 1 else scores


def _log_shares(logits: np.ndarray) -> np.ndarray:
    """SciPy's `log_softmax` takes longer to load than `spsvm predict` does to predict."""
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Probabilities are softmax(slope × scores + intercepts), which for two classes is Platt's sigmoid."""

    slope: float
    intercepts: np.ndarray  # (K,)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """One column for each class."""
        return np.exp(_log_shares(self.slope * by_class(scores) + self.intercepts))

    @classmethod
    def fit(cls, y: np.ndarray, scores: np.ndarray, evidence: float | None = None) -> "Calibration":
        """`scores` are of rows that their model did not see, and are worth `evidence` independent rows.

        A gain in deviance that chance could give leaves a slope of 0, so noise gets the prevalence.
        """
        scores = by_class(_pulled_in(y, np.asarray(scores, float)))
        weight = 1.0 if evidence is None else evidence / len(y)
        targets = _softened(y, scores.shape[1], weight)
        slope, _, loss = _logistic(scores, targets)
        gain = 2 * weight * (_logistic(scores, targets, slope=0.0)[2] - loss)
        # The shrinking ends quickly, as the folds' models, with fewer rows, already give a low slope.
        slope = max(slope, 0.0) * (1 - (_CHANCE_GAIN / max(gain, _CHANCE_GAIN)) ** 4)
        return cls(slope, _logistic(scores, targets, slope)[1])


def _pulled_in(y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """One mistyped cell gives one wild score, which would otherwise set the slope for all the rows."""
    bulks = []
    for k in np.unique(y):
        ordered = np.sort(scores[y == k], axis=0)
        spared = min(max(len(ordered) // 50, 1), (len(ordered) - 1) // 2)
        bulks += [ordered[spared], ordered[-1 - spared]]
    low, high = np.min(bulks, axis=0), np.max(bulks, axis=0)
    reach = np.maximum((high - low) / 4, _LEAST_REACH)
    return scores.clip(low - reach, high + reach)


def _softened(y: np.ndarray, n_classes: int, weight: float) -> np.ndarray:
    """Platt's targets, which keep the slope finite where the scores separate the classes."""
    doubt = 1 / (weight * np.bincount(y, minlength=n_classes)[y, None] + 2)
    return np.where(np.arange(n_classes) == y[:, None], 1 - doubt, doubt / (n_classes - 1))


def _logistic(
    scores: np.ndarray, targets: np.ndarray, slope: float | None = None
) -> tuple[float, np.ndarray, float]:
    """The slope (unless it is given), the intercepts and the loss, by Newton's method."""
    scores, targets = np.asfortranarray(scores), np.asfortranarray(targets)  # for quick sums over classes
    centre = scores.mean(axis=0)
    scores, unit = scores - centre, float(scores.std(axis=0).max()) or 1.0
    scores, free = scores / unit, slice(0 if slope is None else 1, None)

    def at(point: np.ndarray) -> tuple[np.ndarray, float]:
        logs = _log_shares(point[0] * scores + point[1:])
        return np.exp(logs), -float(np.vdot(targets.T, logs.T))

    point = np.append((slope or 0.0) * unit, np.log(targets.mean(axis=0)))
    p, loss = at(point)
    for _ in range(_MOST_STEPS):
        gradient = np.append(np.vdot((p - targets).T, scores.T), (p - targets).sum(axis=0))
        hessian, step = _hessian(scores, p), np.zeros_like(point)
        step[free] = np.linalg.lstsq(hessian[free, free], gradient[free], rcond=1e-12)[0]
        if not gradient @ step > 1e-13 * len(scores):
            break
        while (moved := at(point - step))[1] > loss and np.abs(step).max() > 1e-12:
            step /= 2
        point, (p, loss) = point - step, moved
    intercepts = point[1:] - point[0] / unit * centre
    return float(point[0] / unit), intercepts - intercepts[0], loss


def _hessian(scores: np.ndarray, p: np.ndarray) -> np.ndarray:
    """Of the loss, by the slope and then the intercepts, where the probabilities are `p`."""
    deviations = scores - (p * scores).sum(axis=1, keepdims=True)
    mixed = (p * deviations).sum(axis=0)[None]
    return np.block([[(p * deviations**2).sum(), mixed], [mixed.T, np.diag(p.sum(axis=0)) - p.T @ p]])


@dataclass(frozen=True, eq=False)
class Reliability:
    """Probabilities beside what happened, for rows that neither the model nor its calibration saw."""

    y: np.ndarray
    probabilities: np.ndarray  # (N, K)
    units: np.ndarray | None = None  # (N,): rows that share one are not independent

    @property
    def _outcomes(self) -> np.ndarray:
        return np.eye(self.probabilities.shape[1])[self.y]

    def _squared_misses(self, probabilities: np.ndarray) -> np.ndarray:
        """Half the squared distance from the outcome, which for two classes is the usual square."""
        return ((probabilities - self._outcomes) ** 2).sum(axis=1) / 2

    def _variance_of_sum(self, parts: np.ndarray) -> float:
        """`parts` has one number for each row, and sums to 0."""
        if self.units is not None:
            parts = np.bincount(np.unique(self.units, return_inverse=True)[1], parts)
        return float(parts @ parts * len(parts) / max(len(parts) - 1, 1))

    @property
    def brier(self) -> Estimate:
        """The interval is Wilson's, for as many rows as would give a share this variance."""
        losses = self._squared_misses(self.probabilities)
        mean = float(losses.mean())
        # One bad miss more is allowed for, as a few rows may show none.
        variance = (self._variance_of_sum(losses - mean) + 0.25) / len(losses) ** 2
        return wilson(mean, max(mean * (1 - mean) / variance, 1e-9))

    @property
    def brier_of_prevalence(self) -> float:
        return float(self._squared_misses(self._outcomes.mean(axis=0)).mean())

    @property
    def slope(self) -> Estimate | None:
        """1 is right, and less is overconfident. None where the rows cannot tell."""
        outcomes, logits = self._outcomes, np.log(self.probabilities.clip(1e-12))
        if self.probabilities.std(axis=0).max() < 0.03 or not outcomes.any(axis=0).all():
            return None
        slope, intercepts, loss = _logistic(logits, outcomes)
        if loss <= 1e-3:  # classes that are wholly apart fit any steep slope
            return None
        p = Calibration(slope, intercepts).probabilities(logits)
        inverse = np.linalg.pinv(_hessian(logits, p), rcond=1e-12)[0]
        gradients = np.column_stack([((p - outcomes) * logits).sum(axis=1), p - outcomes])
        # The larger of the usual variance and the sandwich, which allows for subjects but runs low.
        reach = Z * np.sqrt(max(inverse[0], self._variance_of_sum(gradients @ inverse)))
        return Estimate(slope, float(slope - reach), float(slope + reach))

    @property
    def misjudged_class(self) -> int | None:
        """One whose share is clearly not what the probabilities add up to. The slope cannot see that."""
        p = self.probabilities
        excess = np.abs((p - self._outcomes).mean(axis=0))
        is_off = excess > np.maximum(0.05, 3 * np.sqrt((p * (1 - p)).mean(axis=0) / len(p)))
        return int(np.flatnonzero(is_off)[-1]) if is_off.any() else None

    def bins(self, k: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each band of probability of class k: its mean, the share in that class, and how many rows."""
        p, n_bins = self.probabilities[:, k], int(np.clip(len(self.y) // 25, 4, 10))
        bins = np.unique(np.minimum((p * n_bins).astype(int), n_bins - 1), return_inverse=True)[1]
        counts = np.bincount(bins)
        return np.bincount(bins, p) / counts, np.bincount(bins, self.y == k) / counts, counts

    def net_benefit(self, risks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of acting on the rows at or above each risk, and on all (Vickers and Elkin, 2006)."""
        harm, is_case = risks / (1 - risks), self.y == 1
        acts = self.probabilities[:, 1] >= risks[:, None]
        found, false_alarms = (acts & is_case).mean(axis=1), (acts & ~is_case).mean(axis=1)
        return found - harm * false_alarms, is_case.mean() - harm * (1 - is_case.mean())
