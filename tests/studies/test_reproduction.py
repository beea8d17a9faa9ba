import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spsvm_core.cli.main import main
from spsvm_core.studies.reproduction import report, running
from spsvm_core.studies.reproduction.agreement import Agreement, Entry
from spsvm_core.studies.reproduction.claims import claims
from spsvm_core.studies.reproduction.contenders import SPARSE_PRIMAL
from spsvm_core.studies.reproduction.data import Data
from spsvm_core.studies.reproduction.published import PUBLISHED, Published
from spsvm_core.studies.reproduction.results import STORED_DIR, Runs, SearchGrid, read_results, stored_results
from spsvm_core.studies.reproduction.running import EXPERIMENTS, pending, resume
from spsvm_core.studies.reproduction.trial import Draw, Extras, run_trial

SAMPLE = Path(__file__).parent / "samples" / "reproduction_v1.json"
DOCS = Path(__file__).parents[2] / "docs" / "reproduction.md"


def runs_of(wrong, tested):
    n = len(wrong)
    zeros = {name: [0] * n for name in ("features", "fits", "uncertified")}
    return Runs(tested=[tested] * n, wrong=wrong, chosen=[[]] * n, seconds=[0.0] * n, **zeros)


def test_a_small_orange_case_resumes_a_version_1_file_and_agrees_with_the_paper(tmp_path, capsys):
    path = shutil.copy(SAMPLE, tmp_path / "orange.json")
    assert main(["reproduce", "orange", "--only", "q=2", "--runs", "3", "--output", str(path)]) == 0
    assert "| q = 2 | 3 runs |" in (out := capsys.readouterr().out) and "6.8 (2.5)" in out

    results = read_results(path)
    for before in read_results(SAMPLE).series:
        assert results.find("q=2", before.method).runs.seconds[:1] == before.runs.seconds
    entries = Agreement(EXPERIMENTS["orange"], results).entries
    for method in ("nu-sp-svm-2", "nu-sp-svm-1"):
        ours = entries["q=2", method]
        assert ours.departure == 0 and ours.features <= 3.5 and ours.error < entries["q=2", "l2-svm"].error


def test_an_interrupted_run_keeps_what_is_finished(tmp_path, monkeypatch):
    perform, path = running._perform, tmp_path / "out.json"

    def interrupted(name, task, *rest):
        if task.method == "dr-svm":
            raise KeyboardInterrupt
        return perform(name, task, *rest)

    monkeypatch.setattr(running, "_perform", interrupted)
    assert main(["reproduce", "orange", "--only", "q=0", "--output", str(path)]) == 130
    assert [series.method for series in read_results(path).series] == ["l2-svm", "l1-svm"]


def test_the_test_rows_have_no_say_in_tuning():
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    train = Data(pd.DataFrame(rng.normal(size=(80, 4)) + np.outer(y, [2, 1, 0, 0]), columns=[*"abcd"]), y)
    search = SearchGrid(
        grid={"C/N": [0.01, 1.0], "C′/C": [0.01], "budget": [1.0, 2.0, 4.0]}, folds=3, tol=1e-6
    )
    right, flipped = (
        run_trial(Draw(train, Data(train.X, labels)), SPARSE_PRIMAL["nu-sp-svm-2"], search, Extras(), 0)
        for labels in (y, 1 - y)
    )
    assert right.chosen == flipped.chosen and right.wrong[0] == 80 - flipped.wrong[0] < 20


@pytest.mark.parametrize(
    ("name", "wrong", "tested", "departure"),
    [
        ("uci", [119], 1000, 0),
        ("uci", [121], 1000, 1),
        ("uci", [79], 1000, -1),
        ("uci", [15, 16], 100, 0),  # the paper's one test set of 100 rows has a standard error of 3 points
        ("uci", [16, 17], 100, 1),
        ("kernels", [15, 16], 100, 1),  # here it is a mean over splits, so only our own spread counts
        ("kernels", [10, 20], 100, 0),
    ],
)
def test_the_allowance_around_a_published_ten_percent(name, wrong, tested, departure):
    assert Entry(EXPERIMENTS[name], runs_of(wrong, tested), Published(10.0)).departure == departure


def test_a_claim_fails_on_results_that_contradict_it():
    results = stored_results("orange")
    swapped = {"l2-svm": "nu-sp-svm-2", "nu-sp-svm-2": "l2-svm"}
    series = [
        one.model_copy(update={"method": swapped.get(one.method, one.method)}) for one in results.series
    ]
    found = Agreement(EXPERIMENTS["orange"], results.model_copy(update={"series": series}))
    assert [claim.holds for claim in claims(found)] == [False] * 3


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_stored_results_are_whole_on_todays_grids_and_are_those_in_the_docs(name):
    experiment, results = EXPERIMENTS[name], stored_results(name)
    assert resume(experiment, STORED_DIR / f"{name}.json", False) == results
    assert pending(experiment, experiment.cases, results, None) == []
    found = Agreement(experiment, results)
    assert set(PUBLISHED.get(name, ())) <= set(found.entries)
    docs = DOCS.read_text(encoding="utf-8")
    assert report.verdicts(found) in docs
    row = next(line for line in docs.splitlines() if line.startswith(f"| `{name}`"))
    assert " ".join(report.headline(found).split()[:3]) in row


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["dexter"], "archive.ics.uci.edu/dataset/168"),
        (["uci", "--only", "pima", "--data", "."], "it has 1 rows and 1 features"),
        (["orange", "--only", "q=3"], "q=3"),
        (["uci", "--output", "orange.json"], "holds the results of 'orange'"),
        (["orange", "--full", "--output", "orange.json"], "other grids"),
        (["orange", "--output", "pima.csv"], "not a reproduction file"),
    ],
)
def test_bad_input_is_explained_and_no_file_is_touched(flags, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "orange.json")
    Path("pima.csv").write_text("a,label\n1,x\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["reproduce", *flags]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
