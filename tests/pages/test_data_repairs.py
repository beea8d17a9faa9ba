"""The reader's repairs on the Data page, and how they are taken back."""

import numpy as np
import pandas as pd

ROWS = np.arange(40)
STUDY = pd.DataFrame(
    {
        "sample": [f"S{row}" for row in ROWS],
        "age": np.where(ROWS < 3, 999, 30 + ROWS * 7 % 31),
        "pain": np.where(ROWS % 8, ROWS % 7, 99),
        "spo2": 95 + ROWS % 5,
        "sex": np.resize(["Male", "male", "Female", "Male", "Female"], 40),
        "outcome": np.resize(["severe", "none", "mild"], 40),
    }
)


def test_each_repair_has_its_own_undo(site):
    total = pd.DataFrame([{"sample": "Total", "age": 1, "outcome": "none"}])
    tab = site.open("/data").upload("study.csv", pd.concat([STUDY, total]))
    assert "40 samples" in tab.text and "41 samples" in tab.click("Undo").text
    assert tab.workspace.table.frame["age"].isna().sum() == 3
    assert tab.click("Undo").workspace.table.frame["age"].max() == 999
    assert tab.workspace.dataset().X["sex"].nunique() == 2
    assert tab.click("Undo").workspace.dataset().X["sex"].nunique() == 3


def test_read_as_missing_leaves_the_true_99s_of_other_columns(site):
    frame = site.open("/data").upload("study.csv", STUDY).click("Read as missing").workspace.table.frame
    assert frame[["pain", "spo2"]].isna().sum().tolist() == [5, 0]


def test_ordered_answers_can_be_cut_or_predicted_as_a_number(site):
    tab = site.open("/data").upload("study.csv", STUDY)
    assert tab.workspace.dataset().classes == ("none", "mild", "severe")
    assert tab.choose("A number").workspace.dataset().y[:3].tolist() == [2, 0, 1]
    assert tab.choose("Low or high").workspace.dataset().classes == ("outcome < 1", "outcome ≥ 1")
