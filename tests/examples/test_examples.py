import numpy as np
import pytest
from scipy import stats

from spsvm_core.examples import EXAMPLES
from spsvm_core.examples.generators import expression_study, orange, waveform
from spsvm_core.tables import make_dataset

ROWS_AND_CLASSES = {
    "concrete": (1030, 0),
    "channel": (200, 0),
    "wdbc": (569, 2),
    "ionosphere": (351, 2),
    "spambase": (4601, 2),
    "abalone": (4177, 2),
    "adult": (48842, 2),
    "digits": (5620, 10),
    "orange": (200, 2),
    "waveform": (1000, 3),
    "expression": (120, 2),
    "clinic": (600, 2),
    "relapse": (400, 0),
}


@pytest.mark.parametrize("key", EXAMPLES)
def test_an_example_loads_and_has_the_columns_that_it_names(key):
    example = EXAMPLES[key]
    table = example.load()
    dataset = make_dataset(table)
    assert (len(dataset.y), len(dataset.classes)) == ROWS_AND_CLASSES[key]
    assert example.load() is table
    assert (example.true_features or set()) <= set(dataset.columns)
    for preset in example.presets.values():
        assert preset.memberships().keys() <= set(table.columns)


def test_the_orange_skin_is_a_ring_around_normal_flesh():
    data = orange(2000, q=2, seed=1)
    squared = data.X["x1²"] + data.X["x2²"]
    assert data.X.shape == (2000, 14)
    assert (data.y == "skin").sum() == 1000
    assert squared[data.y == "skin"].between(4.5, 8).all()
    assert stats.kstest(squared[data.y == "flesh"], stats.chi2(2).cdf).pvalue > 0.01
    by_rejection = np.random.default_rng(0).chisquare(2, 20_000)
    by_rejection = by_rejection[(by_rejection >= 4.5) & (by_rejection <= 8)]
    assert stats.ks_2samp(squared[data.y == "skin"], by_rejection).pvalue > 0.01


@pytest.mark.parametrize(
    "data", [waveform(6000), expression_study(600, 400, 8)], ids=["waveform", "expression"]
)
def test_just_the_true_features_differ_between_classes(data):
    p_values = stats.f_oneway(*(data.X[data.y == label] for label in np.unique(data.y))).pvalue
    assert set(data.X.columns[p_values < 1e-6]) == data.true_features


def test_pathways_overlap_but_not_in_their_true_genes():
    data = expression_study()
    holders = data.groups.memberships()
    assert any(len(names) > 1 for names in holders.values())
    assert all(len(holders[gene]) == 1 for gene in data.true_features)
    assert len({holders[gene][0] for gene in data.true_features}) == 3
