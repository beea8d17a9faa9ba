import json
from dataclasses import replace

import pytest

from spsvm_core.cli.main import main
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.selection.registry import METHODS

COMMAND = ["compare", str(DATASETS_DIR / "ionosphere.csv.gz"), "--method", "f-test", "--method", "nu-sp-svm"]


def test_the_table_says_where_a_point_was_picked_on_the_same_folds(capsys):
    assert main([*COMMAND, "--norm", "1"]) == 0
    out = capsys.readouterr().out
    assert "ν-SP-SVM (1-norm)" in out
    assert "(2-norm)" not in out
    assert "same folds, which flatters" in out


def test_json_at_a_budget(capsys):
    assert main([*COMMAND, "--keep", "6", "--significance", "mcnemar", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["test"] == "mcnemar"
    assert {(m["method"], m["budget"], m["picked"], len(m["selected"])) for m in found["methods"]} == {
        (name, 6, "fixed", 6) for name in ("nu-sp-svm-refined", "nu-sp-svm-1", "nu-sp-svm-2", "f-test")
    }


def test_cancelling_prints_what_is_finished(capsys, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setitem(METHODS, "f-test", replace(METHODS["f-test"], path=interrupt))
    assert main([*COMMAND, "--norm", "1"]) == 130
    out = capsys.readouterr().out
    assert "ν-SP-SVM (1-norm)" in out
    assert "Not finished: F-test filter." in out


@pytest.mark.parametrize("flags", [["--keep", "0"], ["--method", "forest"]])
def test_bad_flags_exit_2_with_one_line(flags, capsys):
    assert main([*COMMAND, *flags]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
