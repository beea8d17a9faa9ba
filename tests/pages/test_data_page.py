from pathlib import Path

import numpy as np
import pandas as pd

from tests.support.samples import noise, survival_sample

INPUTS = Path(__file__).parents[1] / "reading" / "inputs"


def in_use(tab):
    return tab.workspace.title, len(tab.workspace.dataset().columns)


def test_uploads_that_fail_ask_or_wait_leave_the_work_as_it_was(site):
    tab = site.open("/data").upload(INPUTS / "leaky_column.csv")
    assert "48 samples × 9 features" in tab.text
    assert "48 samples × 8 features" in tab.click("Ignore it").text

    tab.upload("ragged.csv", "a,b,label\n1,2,x\n3,y\n5,6,x\n")
    assert "Line 3 has 2 fields" in tab.alerts("error")[0] and in_use(tab) == ("leaky_column.csv", 8)

    tab.upload("sales.tsv", "a\tlabel\n" + "".join(f"{i + 1},234\t{'xy'[i % 3 > 0]}\n" for i in range(20)))
    assert "1.234 or 1234?" in tab.text and in_use(tab) == ("leaky_column.csv", 8)
    assert tab.click("It is 1234").workspace.table.frame.a[0] == 1234

    tab.upload(INPUTS / "genes_in_rows.tsv")
    assert "is not in use yet" in tab.text
    tab.drop("Labels in another file", "others.csv", "id,status\nA,x\nB,y\n")
    assert "'others.csv' could not be used" in tab.alerts("error")[0] and tab.controls("Join by the column")
    tab.drop("Labels in another file", INPUTS / "labels_shuffled.csv")
    assert in_use(tab) == ("genes_in_rows.tsv", 8)


def test_columns_that_are_found_take_a_role(site):
    tab = site.open("/data").upload(INPUTS / "clean.csv").open("Columns").fill("Find columns", "T*")
    assert "the 2 columns found" in tab.text
    tab.choose("ignored", "Set role")
    assert "× 6 features" in tab.go_to("Papers").go_to("Data").text


def flawed_study():
    """Counts that differ only in depth, with uneven batches and two copies."""
    random, rows = np.random.default_rng(0), np.arange(40)
    depth = random.lognormal(0, 0.35, (40, 1)) * (2 - rows % 2)[:, None]
    frame = pd.DataFrame(random.poisson(random.lognormal(4, 1, 24) * depth)).add_prefix("g")
    frame = frame.assign(
        age=np.where(rows < 2, -9, 30 + rows * 7 % 31),
        batch=np.where((rows % 2 == 0) != (rows < 8), "*run1*", "<i>run2"),
        label=np.array(["AD", "HC"])[rows % 2],
    )
    return pd.concat([frame, frame[4:6]])


def test_open_points_follow_the_error_until_they_are_settled(site):
    tab = site.open("/data").upload("flawed.csv", flawed_study())
    assert "Study design: 3 points to settle" in tab.text and "*run1* <i>run2" in tab.text
    for left, remedy in ((2, "Read as missing"), (2, "Remove the repeats"), (1, "Use counts per million")):
        assert f"Study design: {left} point" in tab.click(remedy).text
    assert "40 samples × 25 features" in tab.text

    tab.go_to("Validate")
    assert "Still open: batches." in tab.text and "'AD'" in tab.marked("figure-sensitivity")
    assert "pages/data.py" in [f"pages/{link.proto.page}.py" for link in tab.app.page_link]
    assert "nothing to settle" in tab.go_to("Data").click("Leave one batch out").text


def test_a_time_order_is_found_shown_by_period_and_undone(site):
    days = pd.date_range("2021-01-01", periods=60).strftime("%Y-%m-%d")
    walks = pd.DataFrame(
        np.random.default_rng(0).normal(size=(60, 3)).cumsum(axis=0), columns=[*"ab", "label"]
    )
    tab = site.open("/data").upload("walks.csv", walks.assign(day=days))
    assert "in time order by 'day'" in tab.text and "60 samples × 4 features" in tab.click("Add them").text
    assert "Period by period" in tab.go_to("Validate").text
    assert "The folds ignore time" in tab.go_to("Data").click("Undo").text
    assert tab.workspace.dataset().study.times is None


def test_a_pattern_spares_the_label_and_its_own_name_does_not(site):
    frame = noise(0, 20, 4).set_axis(["age", "dosage", "weight", "height", "stage"], axis=1)
    tab = site.open("/data").upload("study.csv", frame.assign(sex=["f"] * 10 + ["m"] * 10))
    tab.choose("stage").open("Columns").fill("Find columns", "*age").choose("ignored", "Set role")
    assert (tab.workspace.dataset().label, tab.workspace.dataset().columns) == ("stage", ("weight", "height"))
    assert "'stage' stays the label" in tab.text
    tab.fill("Find columns", "stage").choose("ignored", "Set role")
    assert "stage" in tab.workspace.analysis.roles.ignored


def test_a_cohort_opens_as_survival_and_can_be_switched(site):
    X, y = survival_sample(60, 2)
    frame = pd.DataFrame(X).add_prefix("x").assign(lenfol=y["time"], fstat=y["event"].astype(int))
    tab = site.open("/data").upload("cohort.csv", frame)
    assert "so the task is survival" in tab.text
    assert (tab.choose("0", "The event in 'fstat'").workspace.dataset().y["event"] == ~y["event"]).all()
    for way, task, label in (("Event or not", "classification", "fstat"), ("Survival", "survival", "lenfol")):
        dataset = tab.choose(way, "Predict").workspace.dataset()
        assert (dataset.task.name, dataset.label, dataset.columns) == (task, label, ("x0", "x1"))
    tab.workspace.update(folds=2)
    assert "By time 2," in tab.go_to("Validate").fill("Horizon", 2.0).text
