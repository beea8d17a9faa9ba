import numpy as np
import pandas as pd
import pytest

from spsvm_core import Analysis, InputError, load_model, read_table, run
from spsvm_core.files.model import model_bytes
from spsvm_core.tables import Roles, Table, make_dataset

N = 120
ROWS = np.arange(N)
DAYS = pd.date_range("2021-01-01", periods=N)
DATES = DAYS.strftime("%Y-%m-%d")
MONTHS = pd.date_range("1995-01-01", periods=N, freq="MS")


def normal(seed):
    return np.random.default_rng(seed).normal(size=N)


def dataset(label, roles=None, rows=ROWS, **columns):
    frame = pd.DataFrame({"x": normal(99), **columns, "label": label}).iloc[rows]
    return make_dataset(Table.from_frame(frame), Roles(**roles or {}))


@pytest.mark.parametrize(
    "columns",
    [
        {"date": DATES},
        {"when": DAYS.strftime("%d/%m/%Y %H:%M")},
        {"Date": DAYS.strftime("%Y%m%d").astype(int)},
        {"quarter": [f"{1990 + row // 4}Q{1 + row % 4}" for row in ROWS]},
        {"month": MONTHS.strftime("%d/%m/%Y")},
        {"Quarter": [f"Q{1 + row % 4} {1990 + row // 4}" for row in ROWS]},
        {"fiscal": [f"{1 + row % 4}Q{(90 + row // 4) % 100:02}" for row in ROWS]},
        {"Season": [f"{1900 + row}/{(1 + row) % 100:02}" for row in ROWS]},
        *({"Month": MONTHS.strftime(form)} for form in ("%b-%y", "%m/%Y", "%Y-%m", "%B %Y")),
        {"year": 1900 + ROWS},
        {"week_number": 5 + ROWS},
        {"t": 0.5 * ROWS},
        {"ts": 1.6e12 + 6e4 * ROWS**1.5},
    ],
)
def test_a_label_that_follows_its_neighbours_orders_the_rows_however_they_are_filed(columns):
    mixed = np.random.default_rng(0).permutation(N)
    found = dataset(normal(0).cumsum(), rows=mixed, **columns)
    assert (found.roles.order, found.columns) == (*columns, ("x",))
    assert found.study.times.argsort().argsort().tolist() == mixed.tolist()


def test_classes_that_come_in_spells_and_the_way_back():
    spells = (ROWS // 9) % 2
    (point,) = (point for point in dataset(spells, date=DATES).checklist if point.topic == "Time order")
    assert "later" in point.text and dataset(spells, point.remedy.roles, date=DATES).study.times is None
    as_feature = dataset(spells, {"features": ("date",)}, date=DATES)
    assert (as_feature.roles.order, as_feature.columns) == ("date", ("x", "date"))


@pytest.mark.parametrize("seed", range(5))
def test_independent_patients_stay_as_they_are(seed):
    label = normal(seed)
    for y in (label, 1 * (label > 0)):
        assert dataset(y, rows=y.argsort(), visit_date=DATES[ROWS // 10]).study.times is None
    assert dataset(label[ROWS // 3], patient=ROWS // 3, visit_date=DATES).study.times is None


def test_times_that_are_no_clock_stay_features():
    hours, years = ROWS % 24, np.sort(np.random.default_rng(0).integers(2000, 2015, N))
    assert dataset(np.sin(hours / 4) + 0.1 * normal(0), hour=hours).columns == ("x", "hour")
    assert dataset(years + normal(0), year=years).columns == ("x", "year")
    studied = np.sort(np.exp(normal(1)))
    assert dataset(studied + 0.1 * normal(0), study_time=studied).columns == ("x", "study_time")
    assert dataset(ROWS + normal(0), date_of_birth=DATES).study.times is None


def test_a_year_and_a_month_make_one_time():
    found = dataset(normal(0).cumsum(), year=2020 + ROWS // 48, month=1 + ROWS // 4 % 12)
    assert (found.roles.order, found.columns) == ("year", ("x", "month"))
    assert np.unique(found.study.times, return_inverse=True)[1].tolist() == (ROWS // 4).tolist()


def test_one_column_or_two_name_the_series_that_share_the_dates():
    walks, dates = normal(0).reshape(4, 30).cumsum(axis=1).ravel(), DATES[ROWS % 30]
    for keys in ({"plant": 11 + ROWS // 30}, {"town": ROWS // 60, "item": np.array([*"pq"])[ROWS // 30 % 2]}):
        found = dataset(walks, date=dates, sunny=normal(1) > 0, **keys)
        assert found.roles.order == "date" and found.study.series.tolist() == (ROWS // 30).tolist()
    assert dataset(walks, {"order": "date"}, date=dates, grade=normal(1).round()).study.series is None


def test_a_label_that_changes_once_is_noted_and_left():
    found = dataset(ROWS // 60, date=DATES)
    assert found.study.times is None and "cannot go in time order" in " ".join(found.notes)


def test_rows_without_a_time_are_in_no_fold():
    found = dataset(normal(0).cumsum(), date=DATES.where(ROWS % 10 > 0))
    for train, test in found.study.fixed_folds(found.y, (), 5):
        assert (np.append(train, test) % 10).all()


def test_an_order_that_cannot_be_used_is_explained():
    with pytest.raises(InputError, match="holds text such as 'a'"):
        dataset(normal(0), {"order": "kind"}, kind=np.array(list("abc"))[ROWS % 3])
    with pytest.raises(InputError, match="either by batch or in time order"):
        dataset(normal(0), {"order": "date", "leave_batch_out": True}, date=DATES, batch=ROWS % 3)


def test_a_dates_parts_become_features_that_a_saved_model_derives_again():
    moments = DAYS + pd.to_timedelta(ROWS % 5 * 4, "h")
    frame = pd.DataFrame({"sold": moments.strftime("%d/%m/%Y %H:%M"), "x": normal(1)})
    frame["label"] = 10 * (moments.day_of_week == 5) + 0.1 * normal(0)
    (offer,) = (p.remedy for p in make_dataset(read_table(frame)).checklist if p.topic == "Dates")
    table = read_table(frame, **offer.options)
    assert table.frame.iloc[1, 2:5].tolist() == ["Saturday", "January", 4]
    result = run(table, Analysis(keep=1, folds=2))
    assert result.selected == ["sold (weekday)"]
    # The 5th of June was a Saturday, and the 6th of May was not.
    new = pd.DataFrame({"sold": ["05/06/2021 10:00", "06/05/2021 10:00", None]})
    predicted = load_model(model_bytes(result)).predict_table(new).frame["prediction"]
    assert predicted[:2].tolist() == pytest.approx([10, 0], abs=0.5)
    with pytest.raises(InputError, match="does not hold dates"):
        read_table(frame, date_parts="x")
