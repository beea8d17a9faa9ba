import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from spsvm_core.examples import EXAMPLES
from spsvm_core.groups import correlation
from spsvm_core.groups.correlation import correlation_tree
from spsvm_core.groups.suggesting import by_prefix, by_suffix, by_variable, by_word


def members(groups):
    return {group.name: set(group.members) for group in groups}


def partition(groups):
    return {frozenset(group.members) for group in groups}


@pytest.fixture(scope="module")
def wdbc():
    return EXAMPLES["wdbc"].load().frame.drop(columns="label")


def test_wdbcs_ten_measurements_fall_out_by_word(wdbc):
    assert members(by_word(list(wdbc))) == members(EXAMPLES["wdbc"].presets["Ten measurements"].groups)


def test_prefixes_and_suffixes_skip_what_every_name_shares():
    names = ["lab_heartRate_1", "lab_heartRate_2", "lab_BMI1", "lab_BMI2", "lab_age"]
    assert members(by_prefix(names)) == {"lab_heartRate": set(names[:2]), "lab_BMI": set(names[2:4])}
    assert members(by_suffix(names)) == {"1": {names[0], names[2]}, "2": {names[1], names[3]}}


def test_indicator_columns_are_gathered_only_if_they_exclude_one_another():
    table = pd.get_dummies(pd.DataFrame({"eye_colour": list("abca")}), dtype=float)
    table = table.assign(has_cat=[1, 1, 0, 0], has_dog=[1, 0, 1, 0], town=pd.Categorical(list("xxyy")))
    assert members(by_variable(table)) == {"eye_colour": set(table.columns[:3]), "town": {"town"}}


@pytest.mark.parametrize("threshold", [0.5, 0.75, 0.9])
def test_clusters_are_those_of_average_linkage_in_any_column_order(wdbc, threshold):
    distances = squareform(1 - wdbc.corr().abs().to_numpy(), checks=False)
    labels = fcluster(linkage(distances, "average"), 1 - threshold, "distance")
    expected = {frozenset(wdbc.columns[labels == label]) for label in labels if (labels == label).sum() > 1}
    groups = correlation_tree(wdbc, tuple(wdbc)).groups(threshold)
    assert partition(groups) == expected
    assert correlation_tree(wdbc.iloc[:, ::-1], tuple(wdbc)[::-1]).groups(threshold) == groups
    assert correlation_tree(sparse.csr_matrix(wdbc), tuple(wdbc)).groups(threshold) == groups


def test_wide_data_needs_no_square_matrix_and_loses_no_cluster(monkeypatch):
    monkeypatch.setattr(correlation, "BLOCK", 200)
    rng, d = np.random.default_rng(0), 4000
    values, names = rng.standard_normal((50, d)), np.array([f"c{i}" for i in range(d)])
    planted = np.split(rng.permutation(d)[:72], [2, 4, 12, 32])
    for columns in planted:
        values[:, columns] += 5 * rng.standard_normal((50, 1)) * rng.choice([-1, 1], len(columns))
    frame = pd.DataFrame(values, columns=names)
    tracemalloc.start()
    tree = correlation_tree(frame, tuple(frame))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < d * d * 4 / 3
    assert partition(tree.groups(0.8)) == {frozenset(names[columns]) for columns in planted}
    excerpt = tree.excerpt(0.8, 60)
    assert len(excerpt.names) <= 60
    assert len(excerpt.clusters(0.8)) == len(planted)


def test_constant_missing_and_categorical_columns_do_no_harm():
    table = pd.DataFrame({"a": [1, 2, np.nan, 4], "b": [-1, -2, -2.4, -4], "c": 0.1, "d": list("wxyz")})
    assert partition(correlation_tree(table, tuple(table)).groups(0.9)) == {frozenset("ab")}
    assert correlation_tree(table[["d"]], ("d",)).groups(0.9) == []
