import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from spsvm_core import Analysis, run, save_report
from spsvm_core.summary.charts import style

SAMPLES = Path(__file__).parent.parent / "files" / "samples"
MARKUP = "</script><b>dose</b>"


def downloaded(page, name, folder, within=None):
    with page.expect_download() as download:
        (within or page).get_by_role("button", name=name).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_the_report_works_from_a_file_and_its_figures_hold_what_moves(page, tmp_path):
    frame = pd.read_csv(SAMPLES / "study.csv").rename(columns={"dose": MARKUP})
    result = run(frame, Analysis(label="status", keep=3, folds=2))
    save_report(result, tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_test_id("cv-error")).to_have_text(f"{result.cv_error:.1%}")
    page.get_by_label("Across").select_option(MARKUP)
    expect(page.locator("[data-figure=scatter] .xtitle")).to_have_text(MARKUP)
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
