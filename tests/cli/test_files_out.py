import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from spsvm_core import load_model
from spsvm_core.cli.main import main

STUDY = Path(__file__).parent.parent / "files" / "samples" / "study.csv"


@pytest.fixture
def spsvm(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(STUDY, ".")
    return lambda line: (main(line.split()), *capsys.readouterr())


def test_fit_writes_each_file_and_predict_applies_the_model(spsvm):
    files = "--model m.json --report r.html --tables t --script s.py --project p.spsvm"
    assert spsvm(f"fit study.csv --keep 3 {files}")[0] == 0
    assert {path.suffix for path in Path().rglob("*.*")} == {".json", ".html", ".csv", ".py", ".spsvm"}

    code, printed, said = spsvm("predict m.json study.csv --explain 007")
    table = pd.read_csv(io.StringIO(printed), dtype={"sample": str})
    assert table.prediction.tolist() == load_model("m.json").predict("study.csv").tolist()
    assert (code, table["sample"][6]) == (0, "007")
    assert f"Error: {(table.prediction != table.actual).mean():.1%}" in said and "Sample '007'" in said
    spsvm("predict m.json study.csv -o out.csv")
    assert Path("out.csv").read_text() == printed


def test_a_project_gives_the_same_numbers_wherever_its_data_are(spsvm):
    fit = "fit study.csv --keep 2 --seed 5 --missing green --ignore age --json --project"
    expected = json.loads(spsvm(f"{fit} with.spsvm")[1])
    spsvm(f"{fit} without.spsvm --without-data")
    assert json.loads(spsvm("fit without.spsvm --json")[1]) == expected
    Path("study.csv").rename("moved.csv")
    for start in (
        "with.spsvm",
        "without.spsvm --data moved.csv",
        "moved.csv --missing green --settings with.spsvm",
    ):
        assert json.loads(spsvm(f"fit {start} --json")[1]) == expected
    assert len(json.loads(spsvm("fit with.spsvm --keep 1 --json")[1])["selected"]) == 1
    assert "--data" in spsvm("fit without.spsvm")[2]
    assert "checksums differ" in spsvm("fit without.spsvm --data moved.csv --missing red")[2]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit study.csv --model study.csv", "would replace an input"),
        (f"fit {STUDY} --prices study.csv --model study.csv", "would replace an input"),
        ("fit study.csv --model a --report a", "both called"),
        ("fit study.csv --model m.json --report nowhere/r.html", "folder does not exist"),
        ("fit study.csv --tables study.csv", "not a folder"),
        ("fit study.csv --without-data", "--project"),
        (f"fit study.csv --settings {STUDY.with_name('model_v1.json')}", "a model file, not a settings file"),
        (f"fit {STUDY.with_name('model_v1.json')}", "a model file"),
        ("predict study.csv study.csv", "not a model file"),
        (f"predict {STUDY.with_name('model_v1.json')} study.csv -o study.csv", "would replace an input"),
        (f"predict {STUDY.with_name('model_v1.json')} study.csv -o o.csv --explain x", "no sample 'x'"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(spsvm, line, cause):
    code, printed, said = spsvm(line)
    assert (code, printed) == (2, "") and cause in said
    assert [path.read_bytes() for path in Path().iterdir()] == [STUDY.read_bytes()]


def test_an_output_that_excel_holds_open_is_refused_before_the_table_is_read(spsvm, monkeypatch):
    Path("held.xlsx").touch()
    real_open = Path.open

    def open_as_windows_does(path, mode="r", *arguments, **keywords):
        if path.name == "held.xlsx" and mode != "rb":
            raise PermissionError(13, "Permission denied")
        return real_open(path, mode, *arguments, **keywords)

    monkeypatch.setattr(Path, "open", open_as_windows_does)
    code, _, said = spsvm("fit absent.csv --workbook held.xlsx")
    assert code == 2 and "has it open" in said
