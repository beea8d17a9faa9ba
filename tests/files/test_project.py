import io
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from spsvm_core import (
    Analysis,
    InputError,
    load_example,
    load_model,
    load_project,
    read_table,
    run,
    save_project,
)
from spsvm_core.analysis.comparison import Comparison, Pin
from spsvm_core.files.model import model_bytes
from spsvm_core.files.project import project_bytes

ANALYSIS_V1 = Analysis(
    label="status",
    keep=2,
    log=("marker",),
    groups={"groups": [{"name": "exposure", "members": ["dose", "age"]}]},
    norm=2,
    C=10,
    C_prime=1,
    output_bound=2,
    folds=3,
    seed=7,
    refine=False,
    effects="curved",
    rule="one-se",
)


def rezipped(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
        for name in reversed(old.namelist()):
            new.writestr(name, change(old.read(name)) if name.endswith("json") else old.read(name))
    return packed.getvalue()


def test_a_project_restores_the_table_the_analysis_and_the_pages(result):
    pages = {"comparison": Comparison(methods=("f-test",), pins=(Pin.of(ANALYSIS_V1), None))}
    data = project_bytes(result.table, result.analysis, pages=pages)
    project = load_project(rezipped(data, bytes))
    assert (project.analysis, project.pages) == (result.analysis, pages)
    assert run(project.table, project.analysis).with_whole_path().to_dict() == result.to_dict()


def test_version_1_still_opens(samples, study):
    for name in ("project_v1.spsvm", "project_without_data_v1.spsvm"):
        project = load_project(samples / name)
        assert (project.analysis, project.table.fingerprint) == (ANALYSIS_V1, study.fingerprint)
        assert project.pages == {"comparison": Comparison(keep=2)}


def test_without_data_it_holds_no_row_and_accepts_only_the_same_table(samples, tmp_path, frame):
    shutil.copy(samples / "study.csv", tmp_path)
    table = read_table(tmp_path / "study.csv", missing=["green"])
    save_project(run(table, Analysis(keep=1, folds=2)), tmp_path / "p.spsvm", data=False)
    assert zipfile.ZipFile(tmp_path / "p.spsvm").namelist() == ["spsvm-project.json"]
    assert load_project(tmp_path / "p.spsvm").table.fingerprint == table.fingerprint

    frame.loc[0, "dose"] += 0.001
    frame.to_csv(tmp_path / "study.csv", index=False)
    project = load_project(tmp_path / "p.spsvm")
    assert project.table is None
    with pytest.raises(InputError, match="checksums differ"):
        project.with_table(read_table(tmp_path / "study.csv", missing=["green"]))


def test_a_project_on_an_example_needs_no_data():
    project = load_project(project_bytes(load_example("wdbc"), Analysis(), data=False))
    assert (project.example, project.table) == ("wdbc", load_example("wdbc"))


def test_a_file_that_is_damaged_of_another_kind_or_newer_is_called_that(result, samples):
    whole = project_bytes(result.table, result.analysis)
    cases = {
        whole[:-300]: "damaged: it is cut short",
        whole[:-900] + bytes([whole[-900] ^ 1]) + whole[-899:]: "damaged",
        rezipped(whole, lambda text: text.replace(b'"version": 3', b'"version": 4', 1)): "newer SP-SVM",
        rezipped(whole, lambda text: text[:-9]): "damaged",
        rezipped(whole, lambda text: text.replace(b'"folds": 3', b'"folds": 0')): "damaged.*folds",
        rezipped(whole, lambda text: text.replace(b'"checksum": "', b'"checksum": "0')): "match the checksum",
        model_bytes(result): "a model file, not a project file",
        (samples / "study.csv").read_bytes(): "not a project file",
    }
    for data, message in cases.items():
        with pytest.raises(InputError, match=message):
            load_project(data)


def test_version_2_gives_what_it_gave_when_it_was_saved(samples):
    project, saved = (
        load_project(samples / "project_v2.spsvm"),
        pd.read_csv(samples / "decision_model_v2.csv"),
    )
    assert project.analysis == Analysis.from_json((samples / "decision_settings_v2.json").read_bytes())
    goal, choice = project.analysis.goal, project.analysis.choice
    assert (len(goal.miss_costs), choice.prevalence, project.pages["comparison"].keep) == (1, 0.05, 2)
    result = run(project.table, project.analysis)
    assert 0 < result.price <= 4
    # The saved model predicts as it did. The project is solved again, by today's search.
    for source, tolerance in ((samples / "decision_model_v2.json", 1e-6), (model_bytes(result), 0.05)):
        found = load_model(source).predict_table(samples / "study.csv").frame
        assert found.prediction.tolist() == saved.prediction.tolist()
        np.testing.assert_allclose(found.probability, saved.probability, atol=tolerance)
