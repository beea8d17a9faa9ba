import ast
import runpy

import pytest

import spsvm_core
from spsvm_core import Analysis, load_example, read_table, run, save_project, save_script

ODD_NAME = 'dose"); raise SystemExit("\\ \u202e'


def reproduced(result):
    save_script(result, "script.py")
    with open("script.py", encoding="utf-8") as file:  # noqa: PTH123
        (imported,) = [node for node in ast.parse(file.read()).body if isinstance(node, ast.ImportFrom)]
    assert imported.module == "spsvm_core" and {name.name for name in imported.names} <= {*spsvm_core.__all__}
    again = runpy.run_path("script.py")["result"]
    return again.to_dict() == result.to_dict() and again.analysis == result.analysis


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_script_repeats_the_files_the_reading_options_and_every_setting(frame):
    frame = frame.rename(columns={"dose": ODD_NAME})
    frame.drop(columns="status").to_csv("values.csv", index=False)
    frame[["sample", "status"]].to_csv("labels.csv", index=False)
    groups = {"groups": [{"name": "a\nb", "members": [ODD_NAME, "age"]}], "excluded": ["noise 2"]}
    settings = {"nu": 0.5, "scaling": "robust", "C": 2.5, "score_threshold": -0.25, "nested": True, "seed": 3}
    analysis = Analysis(label="status", positive="control", groups=groups, folds=3, **settings)
    assert reproduced(run(read_table("values.csv", labels="labels.csv", missing=["green"]), analysis))


def test_the_script_of_an_example_needs_no_file():
    assert reproduced(run(load_example("wdbc"), Analysis(label="label", keep=1, folds=2)))


def test_the_script_of_a_data_frame_reads_its_project(frame):
    result = run(frame, Analysis(label="status", method="f-test", folds=2))
    save_project(result, "table.spsvm")
    assert reproduced(result)


def test_the_script_prints_what_its_checks_find(frame, capsys):
    frame.to_csv("study.csv", index=False)
    result = run("study.csv", Analysis(label="status", keep=1, folds=2, permutations=3, resamples=2))
    assert reproduced(result)
    printed, found = capsys.readouterr().out, result.to_dict()
    assert f"p = {found['p_value']}" in printed and str(found["selection_frequencies"]) in printed
