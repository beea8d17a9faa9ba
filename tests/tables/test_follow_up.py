import numpy as np
import pandas as pd
import pytest

from spsvm_core import Analysis, InputError, read_table
from tests.support.samples import survival_sample

X, Y = survival_sample(200, 2)
FLAGS = Y["event"].astype(int)
# Everyone who has no event is followed to the end.
SOONER = np.where(Y["event"], Y["time"], Y["time"].max() + X[:, 1] ** 2).round(2)
UNRELATED = np.random.default_rng(1).exponential(size=len(Y)).round(2)
TERMS = np.random.default_rng(2).choice([12, 24, 36, 48, 60, 72], len(Y))


def dataset(columns, **settings):
    frame = pd.DataFrame({"a": X[:, 0], **columns, "sex": np.arange(len(Y)) % 2, "b": X[:, 1]})
    return Analysis(**settings).dataset(read_table(frame))


@pytest.mark.parametrize("label", ["relapse", "status", "diagnosis"])
def test_a_gene_with_an_endpoints_name_stays_a_feature(label):
    counts = np.random.default_rng(3).lognormal(3, 1, (len(Y), 250)).round()
    names = ["EFS", "TTR", "Bcr", "T", "MOS", *(f"G{number}" for number in range(245))]
    genes = dict(zip(names, counts.T, strict=True))
    found = dataset({**genes, label: FLAGS}, label=label)
    assert found.task.name == "classification" and set(genes) <= set(found.columns)
    assert dataset({**genes, "EFS_event": FLAGS}, label="EFS_event").label == "EFS"
    assert "TTR" in dataset({"TTR": counts[:, 1], "status": FLAGS}, label="status").columns


def coded(censored, event):
    return np.where(Y["event"], event, censored)


@pytest.mark.parametrize(
    ("time", "event", "times"),
    [
        *(("t.tdm", "e.tdm", UNRELATED), ("lenfol", "fstat", UNRELATED), ("time", "cens", SOONER)),
        *(("time", "status", UNRELATED), ("os_months", "status", UNRELATED), ("OS.time", "OS", UNRELATED)),
        *(("time", "DEATH_EVENT", SOONER), ("futime", "fustat", UNRELATED), ("T", "E", UNRELATED)),
        *(("Follow-up (years)", "outcome", UNRELATED), ("days_to_last_follow_up", "vital_status", UNRELATED)),
        *(
            ("rfstime", "status", UNRELATED),
            ("duration", "observed", UNRELATED),
            ("stay_days", "died", SOONER),
        ),
    ],
)
def test_either_column_or_neither_gives_the_same_task(time, event, times):
    for label in (time, event, None):
        found = dataset({time: times, event: FLAGS}, label=label)
        assert (found.task.name, found.label, found.task.event) == ("survival", time, event)
        assert found.columns == ("a", "sex", "b") and (found.y["event"] == Y["event"]).all()


def test_the_data_speak_for_an_event_with_no_usual_name():
    assert dataset({"week": SOONER, "arrest": FLAGS}, label="arrest").task.name == "survival"
    assert "week" in dataset({"week": UNRELATED, "arrest": FLAGS}, label="arrest").columns


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"Time": TERMS, "Status": coded("good", "bad")}, "Status"),
        ({"Time": TERMS, "Status": FLAGS}, "Status"),
        ({"Time": TERMS - 12 * FLAGS, "Status": FLAGS}, "Status"),
        ({"duration": SOONER, "y": coded("yes", "no")}, "y"),
        ({"time": UNRELATED, "outcome": FLAGS}, "outcome"),
        ({"age_in_years": SOONER, "death": FLAGS}, "death"),
        ({"Month": np.arange(len(Y)) % 12 + 1, "death": FLAGS}, "death"),
        ({"T": 20 + X[:, 1], "D": FLAGS}, "T"),
        ({"time": UNRELATED, "status": np.arange(len(Y)) % 3}, "status"),
        ({"time": UNRELATED, "smoker": FLAGS}, "time"),
    ],
)
def test_another_kind_of_time_is_an_ordinary_column(columns, label):
    found = dataset(columns, label=label)
    assert found.task.name != "survival" and set(columns) - {label} <= set(found.columns)


@pytest.mark.parametrize(
    ("name", "censored", "event"),
    [
        *(("status", 1, 2), ("status", 2, 1), ("status", "Alive", "Dead"), ("death", "no", "yes")),
        *(("OS_STATUS", "0:LIVING", "1:DECEASED"), ("OS_STATUS", "0:DiseaseFree", "1:Recurred/Progressed")),
        *(("censored", 1, 0), ("cens", 0, 1), ("censor", 1, 0), ("CNSR", 1, 0), ("alive", "yes", "no")),
        ("status", "censored", "graft loss"),
    ],
)
def test_the_value_that_means_the_event_is_found_and_stated(name, censored, event):
    found = dataset({"os_months": SOONER, name: coded(censored, event)}, label="os_months")
    assert (found.y["event"] == Y["event"]).all()
    assert f"'{event}' is the event ({FLAGS.sum()} rows)" in " ".join(found.notes)


def test_the_users_word_wins():
    columns = {"time": SOONER, "event": FLAGS}
    assert dataset(columns, label="event", task="classification").columns == ("a", "sex", "b")
    assert dataset(columns, task="classification").label == "event"
    assert dataset(columns, label="time", task="regression").columns == ("a", "sex", "b")
    assert dataset(columns, label="event", sensitivity=0.9).task.name == "classification"
    for said in ({"always_keep": ["time"]}, {"features": ["time"]}):
        found = dataset(columns, label="event", **said)
        assert found.task.name == "classification" and "time" in found.columns
    assert (dataset(columns, positive="0").y["event"] == ~Y["event"]).all()
    named = dataset({"p": SOONER, "q": FLAGS}, label="p", event="q")
    assert (named.task.name, named.columns) == ("survival", ("a", "sex", "b"))


def test_other_endpoints_are_no_features():
    columns = {"dfs_months": UNRELATED, "dfs_status": FLAGS[::-1], "os_months": SOONER, "os_status": FLAGS}
    for label, time in (("os_status", "os_months"), ("dfs_status", "dfs_months")):
        found = dataset(columns, label=label)
        assert (found.label, found.columns) == (time, ("a", "sex", "b"))


def test_a_plain_pair_is_no_feature_of_another_label():
    assert dataset({"os_months": SOONER, "os_status": FLAGS}, label="sex").columns == ("a", "b")


def test_the_pair_may_come_in_a_file_of_labels():
    ids = pd.DataFrame({"id": [f"S{row}" for row in range(len(Y))]})
    labels = ids.assign(time=SOONER, event=FLAGS, sex=np.arange(len(Y)) % 2)
    found = Analysis().dataset(read_table(ids.assign(a=X[:, 0]), labels=labels))
    assert (found.task.name, found.columns) == ("survival", ("a", "sex"))


def test_times_in_two_columns_are_joined():
    columns = {"days_to_death": coded(np.nan, SOONER), "days_to_last_follow_up": coded(SOONER, np.nan)}
    found = dataset(columns | {"vital_status": coded("Alive", "Dead")}, label="vital_status")
    assert (found.y["time"] == SOONER).all() and found.columns == ("a", "sex", "b")


def test_a_competing_event_can_be_counted_as_censored():
    found = dataset({"time": SOONER, "status": FLAGS * (1 + (X[:, 1] > 0))}, positive="2")
    assert (found.y["event"] == (Y["event"] & (X[:, 1] > 0))).all() and "too high" in " ".join(found.notes)


@pytest.mark.parametrize(
    ("times", "events", "message"),
    [
        (np.append(-3, SOONER[1:]), FLAGS, "negative in 1 row, first in row 1"),
        (SOONER, 0 * FLAGS, "no events"),
        (SOONER, FLAGS * (1 + (X[:, 1] > 0)), "competing risks"),
        (SOONER, 1 + FLAGS * (1 + (X[:, 1] > 0)), "competing risks"),
    ],
)
@pytest.mark.parametrize("label", ["time", "event", None])
def test_what_cannot_be_fitted_names_its_cause(times, events, message, label):
    with pytest.raises(InputError, match=message):
        dataset({"time": times, "event": events}, label=label)
