"""From scores to probabilities, and how true some probabilities are."""

from dataclasses import dataclass

import numpy as np

# The gain in deviance that chance gives the best point of a path about once in ten times.
_CHANCE_GAIN = 4.0
_MOST_STEPS = 100


def _by_class(scores: np.ndarray) -> np.ndarray:
    """A two-class score becomes the second class's lead over the first."""
    return np.concatenate([np.zeros_like(scores), scores], axis=-1) if scores.shape[-1] == 1 else scores


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Probabilities are softmax(slope × scores + intercepts), which for two classes is Platt's sigmoid."""

    slope: float
    intercepts: np.ndarray  # (K,)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """One column for each class."""
        return _softmax(self.slope * _by_class(scores) + self.intercepts)

    @classmethod
    def fit(cls, y: np.ndarray, scores: np.ndarray, evidence: float | None = None) -> "Calibration":
        """`scores` are of rows that their model did not see, and are worth `evidence` independent rows.

        The slope is shrunk by the share of its gain that chance could give, so noise gets the prevalence.
        """
        scores = _by_class(np.asarray(scores, float))
        weight = 1.0 if evidence is None else evidence / len(y)
        targets = _softened(y, scores.shape[1], weight)
        slope, _, loss = _logistic(scores, targets)
        gain = 2 * weight * (_logistic(scores, targets, slope=0.0)[2] - loss)
        slope = max(slope, 0.0) * (1 - _CHANCE_GAIN / max(gain, _CHANCE_GAIN))
        return cls(slope, _logistic(scores, targets, slope)[1])


def _softened(y: np.ndarray, n_classes: int, weight: float) -> np.ndarray:
    """Platt's targets, which keep the slope finite where the scores separate the classes."""
    doubt = 1 / (weight * np.bincount(y, minlength=n_classes)[y, None] + 2)
    return np.where(np.arange(n_classes) == y[:, None], 1 - doubt, doubt / (n_classes - 1))


def _logistic(
    scores: np.ndarray, targets: np.ndarray, slope: float | None = None
) -> tuple[float, np.ndarray, float]:
    """The slope (unless it is given), the intercepts and the loss, by Newton's method."""
    centre = scores.mean(axis=0)
    scores, unit = scores - centre, float(scores.std(axis=0).max()) or 1.0
    scores, free = scores / unit, slice(0 if slope is None else 1, None)

    def at(point: np.ndarray) -> tuple[np.ndarray, float]:
        logits = point[0] * scores + point[1:]
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return np.exp(logits), -float(np.vdot(targets, logits))

    point = np.append((slope or 0.0) * unit, np.log(targets.mean(axis=0)))
    p, loss = at(point)
    for _ in range(_MOST_STEPS):
        deviations = scores - (p * scores).sum(axis=1, keepdims=True)
        gradient = np.append(np.vdot(p - targets, scores), (p - targets).sum(axis=0))
        mixed = (p * deviations).sum(axis=0)[None]
        hessian = np.block([[np.vdot(p, deviations**2), mixed], [mixed.T, np.diag(p.sum(axis=0)) - p.T @ p]])
        step = np.zeros_like(point)
        step[free] = np.linalg.lstsq(hessian[free, free], gradient[free], rcond=1e-12)[0]
        if not gradient @ step > 1e-13 * len(scores):
            break
        while (moved := at(point - step))[1] > loss and np.abs(step).max() > 1e-12:
            step /= 2
        point, (p, loss) = point - step, moved
    intercepts = point[1:] - point[0] / unit * centre
    return float(point[0] / unit), intercepts - intercepts[0], loss


@dataclass(frozen=True, eq=False)
class Reliability:
    """Probabilities beside what happened, for rows that neither the model nor its calibration saw."""

    y: np.ndarray
    probabilities: np.ndarray  # (N, K)

    @property
    def _outcomes(self) -> np.ndarray:
        return np.eye(self.probabilities.shape[1])[self.y]

    def brier(self, probabilities: np.ndarray | None = None) -> float:
        """Half the squared distance from the outcome, which for two classes is the usual score."""
        given = self.probabilities if probabilities is None else probabilities
        return float(((given - self._outcomes) ** 2).sum(axis=1).mean() / 2)

    @property
    def brier_of_prevalence(self) -> float:
        return self.brier(self._outcomes.mean(axis=0))

    @property
    def slope(self) -> float | None:
        """1 is right, and less is overconfident. None where the rows cannot tell."""
        outcomes, logits = self._outcomes, np.log(self.probabilities.clip(1e-12))
        if self.probabilities.std(axis=0).max() < 0.03 or not outcomes.any(axis=0).all():
            return None
        slope, _, loss = _logistic(logits, outcomes)
        return slope if loss > 1e-3 else None  # classes that are wholly apart fit any steep slope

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
