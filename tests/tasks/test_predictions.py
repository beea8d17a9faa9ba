import numpy as np
import pandas as pd
import pytest

from spsvm_core import Analysis, run
from spsvm_core.files.tables import out_of_fold_table
from spsvm_core.tasks.predictions.numbers import Interval, label_limits


def counts(n, seed):
    """Simulated, and more spread out than Poisson's."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, 3)), columns=["a", "b", "c"])
    mean = np.exp(1.5 + 0.8 * frame.a + 0.5 * frame.b)
    return frame.assign(count=rng.poisson(mean * rng.gamma(5, 0.2, n)))


def test_counts_are_never_predicted_below_0_and_their_intervals_widen():
    result, new = run(counts(500, 0), Analysis(label="count", task="regression", keep=2)), counts(4000, 1)
    table = result.predict_table(new)
    assert table.lower.min() == table.prediction.min() == out_of_fold_table(result).prediction.min() == 0
    covered = table.actual.between(table.lower, table.upper)
    assert covered[table.prediction > table.prediction.quantile(0.8)].mean() > 0.8
    assert covered.mean() == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize("n", [50, 400])
def test_even_misses_get_one_width_and_their_coverage(n):
    rng = np.random.default_rng(0)
    intervals = [Interval.fit(*rng.normal(size=(2, 1, n))) for _ in range(100)]
    predicted, misses = rng.normal(size=(2, 5000))
    covered = [
        ((low <= misses) & (misses <= high)).mean() for low, high in (i.margins(predicted) for i in intervals)
    ]
    assert np.mean(covered) == pytest.approx(0.9, abs=0.015)
    assert np.mean([len(interval.scores) == 1 for interval in intervals]) > 0.85


@pytest.mark.parametrize(
    ("y", "limits"),
    [
        (np.linspace(-1, 5, 200), (-np.inf, np.inf)),
        (np.linspace(3, 50, 200), (0, np.inf)),
        (np.linspace(0.02, 0.97, 200), (0, 1)),
        (np.linspace(10, 99, 200), (0, 100)),
        (np.geomspace(0.1, 95, 200), (0, np.inf)),
        (np.resize([1.0, 2, 3, 4, 5], 200), (1, 5)),
    ],
)
def test_a_label_has_the_limits_that_its_values_show(y, limits):
    assert label_limits(y) == limits
