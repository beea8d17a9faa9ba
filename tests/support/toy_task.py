"""A task that the product does not know: a count, by Poisson regression. Its words are in toy_summary.py."""

from dataclasses import dataclass

import numpy as np
from sklearn.feature_selection import f_regression

from spsvm_core.tasks import Task
from spsvm_core.tasks.evaluation import Estimate, Evaluation, Measure, Z, decimals
from spsvm_core.tasks.losses import Loss, Slopes
from spsvm_core.tasks.predictions.rule import PredictionRule
from spsvm_core.tasks.targets import TUBE, TubeTargets
from spsvm_core.tasks.task import Parts, Strata


def deviances(y, scores):
    return 2 * (y * (np.log(np.maximum(y, 1)) - scores - 1) + np.exp(scores))


def mean_deviance(tally):
    return tally[..., 1] / tally[..., 0]


def deviance_of_the_mean(y):
    return float(deviances(y, np.log(y.mean())).mean())


DEVIANCE = Measure("deviance", "deviance", mean_deviance, deviance_of_the_mean, decimals, ".3~f")


class PoissonLoss(Loss):
    def __init__(self, y, weights):
        super().__init__(weights)
        self._y = y

    def at(self, scores):
        means = np.exp(np.minimum(scores, 50))
        value = float((means - self._y * scores)[0] @ self.weights)
        return Slopes(value, (means - self._y) * self.weights, means * self.weights)


class CountEvaluation(Evaluation):
    @property
    def row_losses(self):
        return deviances(self.y, self.scores[..., 0]).mean(axis=0)

    def error(self, measure=None):
        mean, reach = self.row_losses.mean(), Z * self.row_losses.std() / len(self.y) ** 0.5
        return Estimate(mean, mean - reach, mean + reach)

    def figures(self, prevalence=None, measure=None):
        return {"deviance": self.error()}

    def resampled(self, measure, weights):
        return self._mean_loss(weights)

    def quality(self, weights):
        return {"deviance": -self._mean_loss(weights)}


class CountRule(PredictionRule):
    def predict(self, scores):
        return np.exp(scores[:, 0])


@dataclass(frozen=True, kw_only=True)
class Counting(Task):
    name = "counting"
    kind_of_label = "a count"
    summary = "tests.support.toy_summary.CountSummary"
    evaluation = CountEvaluation
    rule = CountRule
    measures = {DEVIANCE.key: DEVIANCE}  # noqa: RUF012
    plain = DEVIANCE
    constant = "Always the mean count"
    guess = "always expecting the mean count"

    @classmethod
    def suits(cls, label):
        return label.name.startswith("number of")

    @classmethod
    def read(cls, label):
        y = label.numbers()
        return cls(label=label.name), y, ~np.isnan(y)

    def check(self, y, is_training):
        return []

    def parts(self, y):
        return Parts(numbers=y)

    def strata(self, y):
        return Strata((y > 0).astype(int), ("none", "some"))

    def targets(self, y, tube=TUBE):
        return TubeTargets(np.log(y + 0.5), tube, np.zeros(len(y), bool))

    def loss(self, y, weights):
        return PoissonLoss(y, weights)

    def constant_scores(self, y, weights):
        return np.log(np.average(y, weights=weights, keepdims=True))

    def column_tests(self, X, y):
        return f_regression(X, y)

    def tally(self, y, scores):
        return np.array([len(y), self.losses(y, scores).sum()])

    def losses(self, y, scores):
        return deviances(y, scores[:, 0])
