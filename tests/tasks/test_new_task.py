"""A task is two files and an entry in the registry."""

import json

import numpy as np
import pandas as pd
import pytest

from spsvm_core import Analysis, load_model, run
from spsvm_core.cli.main import main
from spsvm_core.tasks import TASKS
from tests.support.pages import running_site
from tests.support.toy_task import Counting

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(RANDOM.normal(size=(120, 3)), columns=["dose", "age", "weight"])
MEANS = np.exp(0.5 + 0.8 * FRAME.dose)
FRAME["number of falls"] = RANDOM.poisson(MEANS)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(TASKS, Counting.name, Counting)


def test_run_fits_and_judges_it():
    result = run(FRAME, Analysis(label="number of falls", folds=3))
    assert result.selected == ["dose"] and 0.7 < result.assessment.figures["deviance"].value < 1.5


def test_the_command_reports_it_and_saves_its_model(tmp_path, capsys):
    table, model, report = (str(tmp_path / name) for name in ("falls.csv", "model.json", "report.html"))
    FRAME.to_csv(table, index=False)
    flags = ["--label", "number of falls", "--task", "counting", "--keep", "1", "--json"]
    assert main(["fit", table, *flags, "--model", model, "--report", report]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["task"] == "counting" and "deviance" in printed["report"]
    assert np.median(load_model(model).predict(FRAME) / MEANS) == pytest.approx(1, abs=0.15)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Poisson regression" in page and "more of them" in page


def test_explore_shows_it(tmp_path):
    with running_site(tmp_path) as site:
        tab = site.open("/data").upload("falls.csv", FRAME).choose("number of falls")
        tab.workspace.update(folds=2)
        assert 0.7 < float(tab.go_to("Explore").live.readout("cv-error")) < 1.5
        assert "more of them" in str(tab.live.rows)
