import io
import json
from pathlib import Path

import numpy as np
import pandas as pd

from spsvm_core import load_model, load_project
from spsvm_core.cli.main import main

SAMPLES = Path(__file__).parents[1] / "files" / "samples"


def test_a_project_opens_and_its_downloads_agree_with_the_command(site, tmp_path, capsys):
    tab = site.open("/export?example=orange&folds=2").open("Project")
    tab.drop("Project file", "cut.spsvm", (SAMPLES / "project_v1.spsvm").read_bytes()[:-99])
    assert "damaged" in tab.alerts("error")[0] and tab.workspace.example == "orange"
    tab.drop("Project file", SAMPLES / "project_without_data_v1.spsvm").drop(
        "Its table", SAMPLES / "study.csv"
    )

    (project := tmp_path / "study.spsvm").write_bytes(tab.download("Download the project"))
    saved, original = load_project(project), load_project(SAMPLES / "project_v1.spsvm")
    assert (saved.analysis, saved.pages) == (original.analysis, original.pages)
    (model := tmp_path / "model.json").write_bytes(
        tab.open("Report and model").download("Download the model")
    )
    tab.open("Predict").drop("New rows", SAMPLES / "study.csv")
    on_page = pd.read_csv(io.BytesIO(tab.download("Download the predictions")))
    assert "Confusion matrix" in tab.text

    main(["fit", str(project), "--json", "--model", str(tmp_path / "again.json")])
    summary = json.loads(capsys.readouterr().out)
    assert summary["selected"] == list(load_model(model).record.groups)
    for file in (model, tmp_path / "again.json"):
        scores = load_model(file).predict_table(SAMPLES / "study.csv").frame.score
        np.testing.assert_allclose(scores, on_page.score)

    assert "569 samples" in tab.go_to("Data").click("Or open an example").click("Wdbc").text
    assert "60 samples" in tab.upload(project).text
    assert tab.go_to("Explore").live.readout("cv-error") == f"{summary['cv_error']:.1%}"


def test_predictions_line_up_with_a_file_that_has_a_blank_row(site):
    rows = pd.read_csv(SAMPLES / "study.csv")[load_model(SAMPLES / "model_v1.json").feature_names_in_][:5]
    rows.iloc[2] = None
    site.pool.is_paused = True  # a model file needs no result
    tab = site.open("/export").open("Predict").choose("A model file")
    tab.drop("Model file", SAMPLES / "model_v1.json").drop("New rows", "new.csv", rows.to_csv(index=False))
    assert "gives no probabilities" in tab.text and "is missing in 1 row" in tab.text
    found = pd.read_csv(io.BytesIO(tab.download("Download the predictions")))
    assert found.row.tolist() == [1, 2, 3, 4, 5] and found.warning[2] == "every value is missing"
