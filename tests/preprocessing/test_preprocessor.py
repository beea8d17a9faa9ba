import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import RobustScaler, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from spsvm_core.errors import InputError
from spsvm_core.groups import GroupSet
from spsvm_core.preprocessing.encoding import Encoding
from spsvm_core.preprocessing.preprocessor import Preprocessor
from spsvm_core.preprocessing.settings import Preprocessing


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "dose": rng.lognormal(size=60),
            "colour": pd.Categorical(rng.choice(["red", "green", "blue"], 60)),
            "age": rng.normal(50, 10, 60),
            "sex": rng.choice(["F", "M"], 60),
        }
    )
    table.loc[[3, 7], "age"] = np.nan
    table.loc[[1, 2, 9], "colour"] = np.nan
    return table


def encoded(preprocessor, table):
    return pd.DataFrame(preprocessor.transform(table), columns=preprocessor.get_feature_names_out())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("settings", [{}, {"scaling": "robust", "degree": 2}])
def test_passes_the_estimator_checks(settings):
    check_estimator(Preprocessor(**settings))


@pytest.mark.parametrize("impute", ["median", "mean"])
@pytest.mark.parametrize(
    ("scaling", "peer"), [("standard", StandardScaler()), ("robust", RobustScaler(unit_variance=True))]
)
def test_numbers_agree_with_scikit_learn_and_learn_from_training_rows_only(frame, impute, scaling, peer):
    train, test = frame[["dose", "age"]][5:], frame[["dose", "age"]][:5]
    imputer = SimpleImputer(strategy=impute).fit(train)
    expected = peer.fit(imputer.transform(train)).transform(imputer.transform(test))
    assert_allclose(
        Preprocessor(impute=impute, scaling=scaling).fit(train).transform(test), expected, atol=1e-12
    )


def test_a_categorical_block_has_total_variance_one(frame):
    fitted = Preprocessor().fit(frame)
    names = ["dose", "colour=blue", "colour=green", "colour=red", "colour=(missing)", "age", "sex=M"]
    assert list(fitted.get_feature_names_out()) == names
    block = fitted.transform(frame)[:, fitted.sources_ == "colour"]
    assert_allclose(block.mean(axis=0), 0, atol=1e-12)
    assert_allclose(block.var(axis=0).sum(), 1)


def test_the_binary_code_tells_levels_apart_in_few_columns():
    table = pd.DataFrame({"c": list("abcde") * 3})
    codes = Preprocessor(encoding="binary", scaling="none").fit_transform(table)
    assert codes.shape == (15, 3)
    assert len(np.unique(codes, axis=0)) == 5


def test_rare_levels_are_pooled_and_unseen_ones_join_them():
    fitted = Preprocessor(scaling="none").fit(pd.DataFrame({"c": list("aaabbbxy")}))
    result = encoded(fitted, pd.DataFrame({"c": ["x", "new", "a"]}))
    assert result.to_dict("list") == {"c=a": [0, 0, 1], "c=b": [0, 0, 0], "c=(rare)": [1, 1, 0]}


def test_without_a_pool_an_unseen_level_is_the_average_row(frame):
    fitted = Preprocessor().fit(frame)
    assert_array_equal(fitted.transform(frame.assign(colour="mauve"))[:, fitted.sources_ == "colour"], 0)


def test_a_missing_cell_can_take_the_most_frequent_level():
    table = pd.DataFrame({"c": ["a", "b", "b", None]})
    result = Preprocessor(missing_level=False, rare_below=0, scaling="none").fit_transform(table)
    assert_array_equal(result.ravel(), [0, 1, 1, 1])


def test_levels_match_whether_read_as_numbers_or_text():
    fitted = Preprocessor(scaling="none").fit(pd.DataFrame({"c": list("111222")}))
    assert_array_equal(fitted.transform(pd.DataFrame({"c": [2.0, 1.0]})).ravel(), [1, 0])


def test_zero_is_logged_as_half_the_least_positive_value():
    table = pd.DataFrame({"a": [0.0, 2, 8], "b": [0.0, 2, 8]})
    assert_allclose(Preprocessor(log=["a"], scaling="none").fit_transform(table), [[0, 0], [1, 2], [3, 8]])


def test_constant_and_empty_columns_give_zeros():
    table = pd.DataFrame({"a": [0.1] * 7, "b": np.nan, "c": "same", "d": pd.Categorical([None] * 7)})
    assert_array_equal(Preprocessor().fit_transform(table), np.zeros((7, 4)))


def test_huge_and_tiny_units_scale_alike():
    column = np.arange(5.0)[:, None]
    result = Preprocessor().fit_transform(column * [1, 1e200, 1e-200])
    assert_allclose(result, np.tile(result[:, :1], 3), atol=1e-12)


def test_expansion_has_readable_names_and_known_inputs(frame):
    fitted = Preprocessor(degree=2, scaling="none").fit(frame)
    assert list(fitted.sources_[-3:]) == ["dose²", "age × dose", "age²"]
    assert set(fitted.inputs_of("age × dose")) == {"age", "dose"}
    result = encoded(fitted, frame)
    assert_allclose(result["age × dose"], result["age"] * frame["dose"])


def test_column_order_changes_nothing(frame):
    settings = Preprocessing(degree=2, log=("dose",))
    first, second = (encoded(Preprocessor.for_analysis(t, settings), t) for t in (frame, frame.iloc[:, ::-1]))
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def test_sparse_input_stays_sparse_and_uncentred():
    matrix = sparse.random(40, 4, density=0.3, format="csr", rng=0)
    fitted = Preprocessor.for_analysis(matrix, Preprocessing(), list("dcba"))
    result = fitted.transform(matrix)
    assert (result.format, result.nnz) == ("csr", matrix.nnz)
    assert_allclose(
        result.toarray()[:, ::-1], StandardScaler(with_mean=False).fit_transform(matrix).toarray()
    )
    assert_array_equal(fitted.restricted([2]).transform(matrix).toarray(), result[:, [2]].toarray())


@pytest.mark.parametrize("seed", range(8))
def test_a_restricted_copy_survives_json_and_needs_only_its_inputs(frame, seed):
    fitted = Preprocessor(degree=2, log=("dose",), encoding=("onehot", "binary")[seed % 2]).fit(frame)
    columns = np.random.default_rng(seed).permutation(len(fitted.sources_))[: seed % 4]
    stored = json.dumps(fitted.restricted(columns).encoding_.to_dict(), allow_nan=False)
    loaded = Encoding.from_dict(json.loads(stored))
    needed = {name for source in fitted.sources_[columns] for name in fitted.inputs_of(source)}
    assert set(loaded.inputs.positions) == needed
    table = frame[sorted(needed)].assign(other=1)
    assert_array_equal(loaded.transform(table), fitted.transform(frame)[:, columns])


def test_version_1_of_the_stored_state_is_still_read():
    stored = json.loads(Path(__file__).with_name("state_v1.json").read_text(encoding="utf-8"))
    result = Encoding.from_dict(stored).transform(pd.DataFrame({"c": ["y"], "a": [4.0]}))
    assert_allclose(result, [[2, 1, 4]])
    stored["numeric"]["scale"] = [0]
    with pytest.raises(InputError, match="scale"):
        Encoding.from_dict(stored)


def test_offset_and_scale_lead_back_to_original_units(frame):
    fitted = Preprocessor().fit(frame)
    restored = encoded(fitted, frame) * fitted.scale_ + fitted.offset_
    assert_allclose(restored["dose"], frame["dose"])
    assert_allclose(restored["sex=M"], frame["sex"] == "M", atol=1e-12)


def test_groups_of_table_columns_become_estimator_arguments(frame):
    fitted = Preprocessor().fit(frame)
    groups = fitted.group_arguments({"person": ["age", "sex"]})["groups"]
    assert groups == {"colour": [1, 2, 3, 4], "dose": [0], "person": [5, 6]}
    with pytest.raises(InputError, match="leave out 'dose'"):
        fitted.group_arguments(GroupSet(excluded=("dose",)))


@pytest.mark.parametrize(
    ("table", "settings", "remedy"),
    [
        (pd.DataFrame({"code": (np.arange(20_000) % 6000).astype(str)}), {}, "'code' alone gives 6,000"),
        (np.zeros((1000, 500)), {"degree": 2}, "Switch off squares"),
    ],
)
def test_too_many_cells_are_refused_before_allocating(table, settings, remedy):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=remedy):
            Preprocessor(**settings).fit(table)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="age"), "lacks columns that are needed: 'age'"),
        (lambda t: t.assign(age="old"), "'age' held numbers in training, but here holds 'old'"),
        (lambda t: t.assign(age=np.inf), "infinite values in 'age'"),
    ],
)
def test_unusable_rows_are_refused_by_name(frame, change, message):
    with pytest.raises(InputError, match=message):
        Preprocessor().fit(frame).transform(change(frame))


def test_negative_values_are_not_logged_in_silence(frame):
    with pytest.raises(InputError, match="some in 'dose'"):
        Preprocessor(log="all").fit(frame.assign(dose=-frame["dose"]))
