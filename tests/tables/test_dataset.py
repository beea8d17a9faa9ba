import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from spsvm_core import InputError
from spsvm_core.tables import Roles, Table, make_dataset
from spsvm_core.tables.roles import column_roles, complete_roles, roles_within, with_kind, with_role

N = 48
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=N)
Y = np.array(["case", "control"] * (N // 2))


def table(**columns):
    return Table.from_frame(pd.DataFrame({"x": X, "label": Y} | columns))


def dataset(roles=None, **columns):
    return make_dataset(table(**columns), Roles(**roles or {}))


def cycle(*values):
    return np.resize(np.array(values, dtype=object), N)


def test_guessed_roles():
    distinct = np.random.default_rng(1).permutation(5000)[:N]
    found = table(
        name=[f"n{i}" for i in range(N)],
        counter=np.arange(N),
        OrderID=distinct,
        ID1=distinct,
        BID=distinct,
        count=distinct,
        patient=np.arange(N) // 4,
        part=cycle("Train", "Train", "Test"),
        same=1.0,
        blank=np.nan,
        ticked=cycle("x", None, None),
        day=pd.date_range("2024-01-01", periods=N).strftime("%d %b %Y"),
        visit_date=45000 + distinct,
    )
    roles = column_roles(found, Roles())
    assert [name for name in roles if roles[name] == "feature"] == ["x", "ID1", "BID", "count", "ticked"]
    assert complete_roles(found) == Roles(label="label", id="OrderID", subject="patient", split="part")
    assert make_dataset(found).is_test.sum() == N / 3
    assert "counter" in make_dataset(found, Roles(features=("counter",))).columns


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"Diagnosis": Y, "x": X, "sex": cycle("m", "f")}, "Diagnosis"),
        ({"sex": cycle("m", "f"), "x": X, "relapsed": cycle(0, 1)}, "relapsed"),
        ({"kind": Y, "x": X, "y": X}, "kind"),
        ({"x": X, "kind": Y, "split": cycle("train", "test")}, "kind"),
        ({"x": X, "z": X}, None),
    ],
)
def test_guessed_label(columns, label):
    assert complete_roles(Table.from_frame(pd.DataFrame(columns))).label == label


def test_types_and_their_overrides():
    columns = {
        "smoker": cycle("Yes", "no", None),
        "zone": cycle(3, 10, 2),
        "day": cycle("13/01/1970", "02/01/1970"),
    }
    guessed = dataset(**columns).X
    np.testing.assert_array_equal(guessed["smoker"][:3], [1, 0, np.nan])
    assert (guessed["zone"].dtype, "day" in guessed) == (float, False)
    changed = dataset({"categories": ("zone", "smoker"), "numbers": ("day",)}, **columns).X
    assert changed.loc[:1, list(columns)].to_numpy().tolist() == [["Yes", "3", 12], ["no", "10", 1]]
    with pytest.raises(InputError, match="day or the month first"):
        dataset({"numbers": ("day",)}, day=cycle("01/02/2024", "03/04/2024"))
    with pytest.raises(InputError, match="only text such as 'red'"):
        dataset({"numbers": ("c",)}, c=cycle("red", "tan"))


@pytest.mark.parametrize("rows", [60, 120, 200])
def test_left_and_right_eyes_are_no_litres(rows):
    scans = [f"{100 + row // 2}{'LR'[row % 2]}" for row in range(rows)]
    assert Table.from_frame(pd.DataFrame({"scan": scans, "x": np.arange(rows)})).kinds["scan"] == "category"


def test_a_unit_in_every_cell():
    found = dataset(
        mass=[f"{i * i}.5 kg" for i in range(N)],
        mixed=[f"{i % 9} {'kg' if i % 2 else 'lb'}" for i in range(N)],
    )
    assert found.X["mass"][:2].tolist() == [0.5, 1.5]
    assert found.X["mixed"].dtype == "category"
    assert "Read 'mass' as numbers in kg." in found.notes


def test_row_counters():
    shuffled = np.random.default_rng(0).permutation(N) + 1
    frame = pd.DataFrame({"n": shuffled, "x": X, "label": Y})
    assert complete_roles(Table.from_frame(frame)).id == "n"
    assert complete_roles(Table.from_frame(frame.assign(x=np.roll(shuffled, 1)))).id is None
    assert complete_roles(Table.from_frame(frame.assign(n=20 + np.arange(N)))).id is None


def test_spellings_are_merged_but_signs_are_not():
    assert dataset(label=cycle("A+", "a+.", "A+", "A-", "A -", "A-")).classes == ("A+", "A-")
    assert dataset(label=cycle("é", "e\u0301", "é", "z")).y[:3].tolist() in ([0] * 3, [1] * 3)
    assert len(dataset({"merge_spellings": False}, label=cycle("Aa", "AA", "aa")).classes) == 3


def test_positive_merged_dropped_and_cut_classes():
    assert dataset().classes == ("control", "case")
    flipped = dataset({"positive": "control"})
    assert np.array(flipped.classes)[flipped.y].tolist() == Y.tolist() and flipped.classes[-1] == "control"
    assert dataset(label=cycle(10, 2, 1)).classes == ("1", "2", "10")
    shaped = dataset({"merged": (("a", "b"), ("b", "c")), "dropped": ("e",)}, label=cycle(*"abcde", None))
    assert (shaped.classes, np.bincount(shaped.y).tolist()) == (("c", "d"), [24, 8])
    assert shaped.ids[:5].tolist() == ["1", "2", "3", "4", "7"]
    assert "Left out 8 rows with no label." in shaped.notes
    cut = dataset({"threshold": 5}, label=cycle(4.5, 5, 9, None))
    assert (cut.classes, cut.y[:3].tolist(), len(cut.y)) == (("label < 5", "label ≥ 5"), [0, 1, 1], 36)


@pytest.mark.parametrize(
    ("roles", "columns", "message"),
    [
        ({}, {"label": "a"}, "only one class, 'a'"),
        ({"task": "classification"}, {"label": X}, "threshold"),
        ({"threshold": 99}, {"label": X}, "within its range"),
        ({}, {"x": 1}, "no usable column.*'x' .the same in every row"),
        ({}, {"z": np.where(np.arange(N) == 4, np.inf, X)}, "infinite values in 'z', first in sample '5'"),
        ({"label": "Lable"}, {}, "Did you mean 'label'"),
        ({"positive": "cases"}, {}, "no class 'cases'"),
        ({"split": "s"}, {"s": cycle("a", "b")}, "should hold train and test"),
        ({}, {"s": cycle("train", "test")}, "only one class has training rows"),
    ],
)
def test_what_cannot_be_fitted_is_refused(roles, columns, message):
    with pytest.raises(InputError, match=message):
        dataset(roles, **columns)


def test_columns_that_give_the_label_away():
    case = Y == "case"
    batch = np.where(case, cycle(1, 1, 3, 3), cycle(2, 2, 4, 4)).astype(int)
    nearly = np.where(case != (np.arange(N) == 0), "north", "south")
    found = dataset(
        copy=case + X / 100, code=batch, site=nearly, good=X + 2 * case, sex=cycle("m", "m", "f", "f")
    )
    assert found.leaks == ("copy", "code", "site")
    assert "'copy', 'code', 'site'" in found.warnings[0]
    matrix = sparse.csr_matrix(np.c_[X, case * 2.0])
    assert make_dataset(Table.from_sparse(matrix, Y)).leaks == ("x2",)


def test_noise_raises_no_alarm():
    random = np.random.default_rng(2)
    for values in (
        random.integers(0, 9000, (49, 3000)),
        random.integers(0, 3, (49, 3000)),
        random.normal(size=(10, 3000)),
    ):
        frame = pd.DataFrame(values).add_prefix("g").assign(label=np.resize(Y, len(values)))
        found = make_dataset(Table.from_frame(frame))
        assert (len(found.columns), found.notes) == (3000, ())


def test_other_warnings():
    assert "'rare' (2)" in dataset(label=["rare"] * 2 + Y[2:].tolist()).warnings[0]
    shared = dataset(patient=np.arange(N) // 4, split=["train"] * 42 + ["test"] * 6)
    assert "The subjects '10' have both" in shared.warnings[0]


def test_editing_roles():
    roles = with_kind(
        with_role(Roles(label="label", positive="case"), ["x", "z"], "ignored"), ["z"], "category"
    )
    assert roles_within(table(), roles) == Roles(label="label", positive="case", ignored=("x",))
    assert with_role(roles, ["z"], "label") == Roles(label="z", ignored=("x",), categories=("z",))
    with pytest.raises(InputError, match="Only one column"):
        with_role(roles, ["x", "z"], "id")
