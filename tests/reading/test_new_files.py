"""A new file and a test file are read as the training file was."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from spsvm_core import Analysis, InputError, load_model, run, save_model
from spsvm_core.files.model import model_bytes
from spsvm_core.reading import read_table
from spsvm_core.tables import Roles, make_dataset
from tests.support.sheets import csv, xlsx

N = 60
RANDOM = np.random.default_rng(0)
AMOUNTS = RANDOM.permutation(N) + 20
DAYS = pd.Timestamp("2023-01-01") + pd.to_timedelta(5 * AMOUNTS, "D")
IS_MALE = RANDOM.random(N) < 0.5
TRAINING = pd.DataFrame(
    {
        "sample": [f"S{i}" for i in range(N)],
        "share": [f"{amount}%" for amount in AMOUNTS],
        "fraction": RANDOM.permutation(AMOUNTS) / 100,
        "CRP": [f"{amount}.5 mg/L" for amount in RANDOM.permutation(AMOUNTS)],
        "income": [f"${amount},200" for amount in RANDOM.permutation(AMOUNTS)],
        "seen": RANDOM.permutation(DAYS.strftime("%d/%m/%Y")),
        "lap": [f"{amount // 10}:{amount % 60:02}" for amount in RANDOM.permutation(AMOUNTS)],
        "BP": [f"{100 + amount}/{50 + amount % 23}" for amount in RANDOM.permutation(AMOUNTS)],
        "sex": np.where(IS_MALE, 2, 1),
        "smokes": np.resize([1, 2, 2, 9], N),
        "NO2": np.r_[[-200] * 4, RANDOM.permutation(AMOUNTS)[4:]],
        "weight": RANDOM.normal(70, 9, N).round(1),
        "dose": (AMOUNTS + RANDOM.normal(0, 9, N)).round(1),
    }
)
NEW = {
    "name": ["Ada", "Bo"],
    "share": ["43%", "7%"],
    "fraction": [0.25, 0.5],
    "CRP": ["3.5 mg/L", "4"],
    "income": ["$1,200", "$45,500"],
    "seen": ["01/02/1970", "03/01/1970"],
    "lap": ["6:30", "7:15"],
    "BP": ["128/82", "110/70"],
    "sex": ["Female", "Male"],
    "smokes": ["No", "Yes"],
    "NO2": [30, 40],
    "weight": [60.5, 70.5],
}
READ = {"share": [43, 7], "CRP": [3.5, 4], "income": [1200, 45500], "seen": [31, 2], "lap": [6.5, 7.25]}
READ |= {"BP (before /)": [128, 110], "BP (after /)": [82, 70], "smokes": [0, 1]}
READ |= {name: NEW[name] for name in ("fraction", "sex", "NO2", "weight")}


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    path = tmp_path_factory.mktemp("training") / "study.sav"
    labels = {"sex": {1: "Female", 2: "Male"}, "smokes": {1: "Yes", 2: "No", 9: "Refused"}}
    pyreadstat.write_sav(TRAINING, path, variable_value_labels=labels)
    return path


@pytest.fixture(scope="module")
def result(training):
    settings = {"label": "dose", "numbers": ["seen"], "order": False, "refine": False, "folds": 2}
    return run(
        training, Analysis(keep=1, always_keep=[name for name in READ if name != "weight"], **settings)
    )


@pytest.fixture(scope="module")
def model(result):
    return load_model(model_bytes(result))


def new(**changes):
    return pd.DataFrame(NEW | changes)


@pytest.mark.parametrize(
    "source",
    [
        csv(new()),
        new(),
        csv(new().rename(columns=str.upper)),
        new(sex=["female", "MALE."]),
        csv(new(sex=[1, 2], smokes=[2, 1])),
        new(sex=[1.0, 2.0], smokes=[2.0, 1.0]),
        csv(new(share=[43, 7], fraction=["25%", "50%"], CRP=[3.5, 4], lap=["06:30:00", "07:15:00"])),
        xlsx([list(NEW), *new(share=[0.43, 0.07]).to_numpy().tolist()], percents=["B2", "B3", "C2", "C3"]),
    ],
    ids=range(8),
)
def test_new_rows_are_read_as_in_training(model, source):
    samples = model.read(source, {})
    assert samples.X.to_dict("list") == READ
    assert samples.ids.tolist() == NEW["name"]


def test_codes_are_missing_in_new_rows_too(model):
    X = model.read(csv(new(NO2=[-200, 30], weight=[-200, 999])), {}).X
    assert (X["NO2"].isna().tolist(), X["weight"].isna().tolist()) == ([True, False], [True, True])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"CRP": ["0.35 mg/dL", "0.4 mg/dL"]}, "'CRP' is in 'mg/dL', but it was in 'mg/L'"),
        ({"income": ["€900", "€800"]}, "'income' is in '€', but it was in '\\$'"),
        ({"share": [0.43, 0.07]}, "0.43 here may be 0.43% or 43%"),
    ],
)
def test_another_unit_is_refused_by_name(model, training, changes, message):
    with pytest.raises(InputError, match=message):
        model.predict(csv(new(**changes)))
    with pytest.raises(InputError, match=f"In the test file: .*{message}"):
        read_table(training, test=csv(new(**changes, dose=[30, 40])))


def test_a_test_file_is_read_as_the_table_was(training):
    test = new(
        sex=[1, "male"], smokes=[2, 1], lap=["06:30:00", "07:15:00"], dose=[30, 40], weight=[60.5, -200]
    ).rename(columns={"share": "Share"})
    dataset = make_dataset(
        read_table(training, test=csv(test)), Roles("dose", numbers=("seen",), order=False)
    )
    found = dataset.X[dataset.is_test]
    assert found["weight"].isna().tolist() == [False, True]
    assert found.assign(weight=NEW["weight"]).to_dict("list") == READ


def test_the_two_numbers_of_a_pair_are_one_feature():
    table = read_table(csv(TRAINING[["sample", "BP", "dose"]]))
    assert run(table, Analysis(label="dose", keep=1, refine=False, folds=2)).selected == ["BP"]


def test_a_row_of_units_is_remembered():
    rows = TRAINING[["sample", "weight", "fraction", "dose"]].to_numpy().tolist()
    head = ["sample", "weight", "fraction", "dose"]
    with pytest.raises(InputError, match="'weight' is in 'lb', but it was in 'kg'"):
        read_table(
            csv([head, ["", "kg", "", "mg"], *rows]), test=csv([head, ["", "lb", "", "mg"], *rows[:4]])
        )


def test_a_few_rows_are_not_asked_what_training_settled():
    table = read_table(b'count,x,label\n"1,200",0.5,a\n900,1.5,b\n', test=b'count,x,label\n"3,400",1,a\n')
    assert table.frame["count"].tolist() == [1200, 900, 3400]


def test_dates_may_come_as_a_spreadsheet_counts_them(model):
    assert model.read(csv(new(seen=[45100, 45200])), {}).X["seen"].tolist() == [19531, 19631]
    assert model.read(new(seen=[19531, 19631]), {}).X["seen"].tolist() == [19531, 19631]


@pytest.mark.parametrize("form", ["%d/%m/%y", "%m/%d/%y %H:%M", "%d-%b-%y", "%b %d, %y", "%b-%y"])
@pytest.mark.parametrize(("first", "last"), [(1928, 2004), (1996, 2031), (1961, 1975)])
def test_years_of_two_digits_are_the_years_that_were_meant(tmp_path, form, first, last):
    born = pd.date_range(f"{first}", f"{last}-12-31", periods=60).normalize()
    born = born if "%d" in form else born.to_period("M").to_timestamp()
    frame = pd.DataFrame({"born": born.strftime(form), "label": np.repeat(["old", "young"], 30)})
    table = read_table(frame.to_csv(index=False).encode())
    assert table.as_number("born", []).tolist() == (born - pd.Timestamp(0)).days.tolist()

    result = run(table, Analysis(folds=2, numbers=["born"]))
    save_model(result, tmp_path / "model.json")
    alone = [load_model(tmp_path / "model.json").predict_table(frame.iloc[[row]]) for row in (0, 59)]
    assert [own.frame["prediction"][0] for own in alone] == ["old", "young"]


def test_a_date_in_doubt_is_quoted_as_the_file_has_it():
    table = read_table(b"seen,label\n03/04/21,a\n05/06/21,b\n")
    with pytest.raises(InputError, match="'03/04/21' may have the day or the month first"):
        table.as_number("seen", [])
