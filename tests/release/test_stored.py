"""What each release stored still opens, and its models predict as they did; see record.py."""

import json
import runpy
import shutil

import pandas as pd
import pytest

import spsvm_core as sp
from tests.release.record import INPUTS, RECORDED, new_rows, spsvm

SAVED = [f"{path.parent.name}/{path.stem}" for path in sorted(RECORDED.glob("*/*.csv"))]
BEFORE_REFINING_BY_DEFAULT = ("3653c0c", "2badc1e")
RELEASES = sorted(path.name for path in RECORDED.iterdir())


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    for folder in (INPUTS, RECORDED):
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("saved", SAVED)
def test_a_model_predicts_as_it_did(saved):
    spsvm(f"predict {saved}.json {new_rows(saved.split('/')[1])} -o now.csv")
    then, now = pd.read_csv(f"{saved}.csv"), pd.read_csv("now.csv")
    pd.testing.assert_frame_equal(now.iloc[:, : then.shape[1]], then, rtol=1e-9)


def test_a_month_and_year_are_read_as_the_model_learnt_them():
    """2badc1e took Mar-21 for a day of March. Its flags were `--as-number opened --keep 1`."""
    spsvm("predict 2badc1e/months.json months.csv -o now.csv")
    then, now = pd.read_csv("2badc1e/months.predicted"), pd.read_csv("now.csv")
    pd.testing.assert_frame_equal(now.iloc[:, : then.shape[1]], then, rtol=1e-9)

    table = sp.read_table("months.csv")
    months = pd.to_datetime(table.frame["opened"].astype(str), format="%b-%y")
    assert table.as_number("opened", []).tolist() == (months - pd.Timestamp(0)).dt.days.tolist()


@pytest.mark.parametrize("saved", SAVED)
def test_a_project_runs_with_the_settings_that_it_had(saved):
    source = (RECORDED / f"{saved}.py.txt").read_text("utf-8")
    if saved.startswith(BEFORE_REFINING_BY_DEFAULT):
        assert sp.load_project(f"{saved}.spsvm").analysis.model.refine == ("refine=True" in source)
    then = json.loads((RECORDED / f"{saved}.printed").read_text())
    now = json.loads(spsvm(f"fit {saved}.spsvm --json"))
    assert then.keys() <= now.keys()
    assert all(now[key] == then[key] for key in ("n_rows", "classes", "positive") if key in then)


@pytest.mark.parametrize("saved", SAVED)
def test_a_script_names_the_table_and_settings_of_its_project(saved, monkeypatch):
    class Reached(Exception):
        pass

    def stop(table, analysis):
        raise Reached(table, analysis)

    monkeypatch.setattr(sp, "run", stop)
    with pytest.raises(Reached) as reached:
        runpy.run_path(f"{saved}.py.txt")
    table, analysis = reached.value.args
    project = sp.load_project(f"{saved}.spsvm")
    assert table.frame.equals(project.table.frame)
    assert analysis.choice.position == project.analysis.choice.position
    assert analysis.groups == project.analysis.groups


@pytest.mark.parametrize("release", RELEASES)
def test_a_script_runs_to_its_end(release):
    assert len(runpy.run_path(f"{release}/plain.py.txt")["result"].selected) == 3


@pytest.mark.parametrize("release", RELEASES)
def test_settings_open_as_they_were(release):
    analysis = sp.Analysis.from_json((RECORDED / release / "settings.json").read_bytes())
    assert (analysis.choice.keep, analysis.repeats, analysis.seed) == (4, 2, 7)
    then = (False, "curved", "one-se") if release in BEFORE_REFINING_BY_DEFAULT else (True, "auto", "auto")
    assert (analysis.model.refine, analysis.model.effects, analysis.choice.rule) == then


@pytest.mark.parametrize("release", RELEASES)
def test_a_project_without_data_takes_its_table(release):
    assert len(json.loads(spsvm(f"fit {release}/no-data.spsvm --data study.csv --json"))["selected"]) == 2


@pytest.mark.parametrize("release", RELEASES)
def test_a_reproduction_resumes(release, tmp_path):
    stored = tmp_path / release / "orange.json"
    before = stored.stat().st_size
    spsvm(f"reproduce orange --only q=2 --runs 2 --output {stored}")
    assert stored.stat().st_size > before
