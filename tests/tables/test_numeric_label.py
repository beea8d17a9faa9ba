import numpy as np
import pandas as pd
import pytest

from spsvm_core import InputError, read_table
from spsvm_core.tables import Roles, Table, make_dataset

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(80, 3)).round(3), columns=list("abc"))
Y = RANDOM.normal(size=80).round(3)


def dataset(y, columns=None, **roles):
    return make_dataset(Table.from_frame(X.assign(**columns or {}, dose=y)), Roles(label="dose", **roles))


def from_csv(cells, **roles):
    return make_dataset(read_table(X.assign(dose=cells).to_csv(index=False).encode()), Roles("dose", **roles))


def test_many_numbers_are_a_regression_that_keeps_zeros_and_negatives():
    y = np.r_[0.0, np.nan, -1.0, Y[3:]]
    found = dataset(y)
    assert found.classes == () and np.array_equal(found.y, np.delete(y, 1))
    assert "(regression)" in " ".join(found.notes) and "1 row with no label" in " ".join(found.notes)


def test_few_numbers_stay_classes_unless_asked():
    y = np.arange(80) % 12
    assert len(dataset(y).classes) == 12 and "--task regression" in " ".join(dataset(y).notes)
    assert dataset(y, task="regression").y.tolist() == y.tolist()
    assert len(dataset(Y, threshold=0.0).classes) == 2


def test_a_skewed_label_is_pointed_out_and_can_be_logged():
    assert "--log-label" in " ".join(dataset(10**Y).notes)
    logged = dataset(2**Y, log_label=True)
    assert logged.y == pytest.approx(Y) and logged.title == "log2(dose)"


@pytest.mark.parametrize(
    ("y", "roles", "cause"),
    [
        (np.full(80, 2.5), {}, "2.5 in every training row"),
        (np.full(80, 2), {"task": "regression"}, "2 in every training row"),
        (np.r_[Y[:4], np.inf, Y[5:]], {}, "infinite in 1 row, first in row 5"),
        (Y, {"log_label": True}, "zero or negative"),
        (Y, {"task": "classification"}, "too many for classes"),
        (Y, {"positive": "1"}, "predicted as a number"),
        (Y * 1e-12, {}, "other units"),
        (["low", "high"] * 40, {"task": "regression"}, "regression needs numbers"),
        (["low", "high"] * 40, {"log_label": True}, "Only a regression"),
    ],
)
def test_a_label_that_cannot_be_used_is_refused_with_its_cause(y, roles, cause):
    with pytest.raises(InputError, match=cause):
        dataset(y, **roles)


@pytest.mark.parametrize("count", [1, 20])
def test_text_among_the_numbers_is_named(count):
    cells = [*["pending"] * count, *map(str, Y[count:])]
    try:
        said = " ".join(from_csv(cells).notes)
    except InputError as error:
        said = str(error)
    assert "'pending'" in said
    assert len(from_csv(cells, numbers=("dose",)).y) == 80 - count


def test_a_column_that_restates_the_label_is_a_leak():
    found = dataset(np.exp(Y), {"in grams": 1000 * np.exp(Y), "its log": Y})
    assert found.leaks == ("in grams", "its log") and dataset(Y).leaks == ()


def test_a_batch_that_goes_with_the_label_is_flagged():
    batches = {"batch": np.where(Y > 0, "late", "early")}
    (warning,) = dataset(Y, batches).warnings
    assert "goes with the label" in warning and "class" not in warning
