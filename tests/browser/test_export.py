import json
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from spsvm_core import Analysis, load_model, load_project, run, save_report
from spsvm_core.cli.main import main
from spsvm_core.summary.charts import style
from tests.support.dashboard import go_to, wait_until_idle

SAMPLES = Path(__file__).parent.parent / "files" / "samples"
MARKUP = "</script><b>dose</b>"


def downloaded(page, name, folder, within=None):
    with page.expect_download() as download:
        (within or page).get_by_role("button", name=name).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def upload(page, label, path):
    wait_until_idle(page)  # a box that a run replaces would drop the file
    page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").set_input_files(path)


def test_a_project_opens_and_its_downloads_agree_with_the_command(page, server, tmp_path, capsys):
    def open_tab(name):
        page.get_by_role("tab", name=name).click()

    page.goto(f"{server.url}/export")
    open_tab("Project")
    (tmp_path / "cut.spsvm").write_bytes((SAMPLES / "project_v1.spsvm").read_bytes()[:-99])
    upload(page, "Project file", tmp_path / "cut.spsvm")
    expect(page.get_by_test_id("stAlert")).to_contain_text("damaged")
    expect(page.locator(".page-heading")).to_contain_text("Wdbc")
    upload(page, "Project file", SAMPLES / "project_without_data_v1.spsvm")
    upload(page, "Its table", SAMPLES / "study.csv")
    expect(page.get_by_text("2 of 5 groups selected")).to_be_visible()

    project = downloaded(page, "Download the project", tmp_path)
    saved, original = load_project(project), load_project(SAMPLES / "project_v1.spsvm")
    assert (saved.analysis, saved.pages) == (original.analysis, original.pages)
    open_tab("Report and model")
    model = downloaded(page, "Download the model", tmp_path)
    open_tab("Predict")
    upload(page, "New rows", SAMPLES / "study.csv")
    on_page = pd.read_csv(downloaded(page, "Download the predictions", tmp_path))
    expect(page.get_by_text("Confusion matrix")).to_be_visible()

    main(["fit", str(project), "--json", "--model", str(tmp_path / "again.json")])
    summary = json.loads(capsys.readouterr().out)
    assert summary["selected"] == list(load_model(model).record.groups)
    for file in (model, tmp_path / "again.json"):
        np.testing.assert_allclose(
            load_model(file).predict_table(SAMPLES / "study.csv").frame.score, on_page.score
        )
    go_to(page, "Data")
    page.get_by_role("button", name="Or open an example").click()
    page.locator(".st-key-data-example-wdbc button").click()
    expect(page.get_by_text("569 samples")).to_be_visible()
    upload(page, "Drop your table", project)
    expect(page.get_by_text("60 samples")).to_be_visible()
    go_to(page, "Explore")
    expect(page.get_by_test_id("cv-error")).to_have_text(f"{summary['cv_error']:.1%}")


def test_the_report_works_from_a_file_and_its_figures_hold_what_moves(page, tmp_path):
    frame = pd.read_csv(SAMPLES / "study.csv").rename(columns={"dose": MARKUP})
    result = run(frame, Analysis(label="status", keep=3, folds=2))
    save_report(result, tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_test_id("cv-error")).to_have_text(f"{result.cv_error:.1%}")
    page.get_by_label("Across").select_option(MARKUP)
    expect(page.locator("#features .beside .xtitle")).to_have_text(MARKUP)
    expect(page.locator("[data-figure]:not(:has([data-drawn]))")).to_have_count(0)
    weights = page.locator(".live-chart[data-drawn]", has_text="Weight of each")

    def selected_pixels():
        pixels = np.asarray(Image.open(downloaded(page, "PNG", tmp_path, weights)).convert("RGB"))
        return (pixels == list(bytes.fromhex(style.SELECTED[1:]))).all(axis=2).sum()

    page.get_by_test_id("nu-slider").press("End")
    expect(page.get_by_test_id("method-slider")).to_have_value("5")
    of_all = selected_pixels()
    page.get_by_test_id("nu-slider").press("Home")
    expect(page.get_by_test_id("selected-count")).to_have_text("1")
    expect(page.get_by_test_id("method-slider")).to_have_value("0")
    assert of_all > 2 * selected_pixels() > 0
    texts = set(ET.parse(downloaded(page, "SVG", tmp_path, weights)).getroot().itertext())
    assert {MARKUP, "Dropped", "cut-off ε", "ν = 0.17: at most 1 of 6 features"} <= texts


def test_predictions_line_up_with_a_file_that_has_a_blank_row(page, server, tmp_path):
    rows = pd.read_csv(SAMPLES / "study.csv")[load_model(SAMPLES / "model_v1.json").feature_names_in_][:5]
    rows.iloc[2] = None
    rows.to_csv(tmp_path / "new.csv", index=False)
    page.goto(f"{server.url}/export")
    page.get_by_role("tab", name="Predict").click()
    page.get_by_text("A model file", exact=True).click()
    for label, path in (("Model file", SAMPLES / "model_v1.json"), ("New rows", tmp_path / "new.csv")):
        upload(page, label, path)
        expect(page.get_by_text(path.name).first).to_be_visible()
    expect(page.get_by_test_id("stAlert")).to_contain_text(["gives no probabilities", "is missing in 1 row"])
    found = pd.read_csv(downloaded(page, "Download the predictions", tmp_path))
    assert found.row.tolist() == [1, 2, 3, 4, 5] and found.warning[2] == "every value is missing"


def test_a_notebook_shows_the_live_answer_with_no_server_and_no_network(page, tmp_path):
    result = run(SAMPLES / "study.csv", Analysis(label="status", id="sample", keep=3, folds=2))
    (tmp_path / "cell.html").write_text(f'<meta charset="utf-8">{result._repr_html_()}', encoding="utf-8")
    page.context.set_offline(True)
    page.goto((tmp_path / "cell.html").as_uri())
    cell = page.frame_locator("iframe")
    expect(cell.get_by_test_id("answer")).to_contain_text(f"{result.cv_error:.1%} error")
    scores = cell.locator(".live-chart[data-drawn]", has_text="pull apart")
    cell.get_by_test_id("nu-slider").press("Home")
    expect(cell.locator(".live-ranked")).to_have_count(1)

    x, y = scores.locator(".live-points").first.evaluate(
        "(path) => [path.getPointAtLength(0).x, path.getPointAtLength(0).y]"
    )
    corner = scores.locator(".live-overlay").bounding_box()
    page.mouse.move(corner["x"] + x + 3, corner["y"] + y)
    first = result.dataset.ids[result.dataset.y == 0][0]
    expect(scores.locator(".live-hint")).to_have_text(f"Sample {first}")
