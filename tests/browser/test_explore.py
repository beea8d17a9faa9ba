import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support.dashboard import go_to, slider_points, upload, wait_until_idle

HOSTILE = "![x](/x.png) <b>bold</b> $a$"
CURSOR_ERROR = """() => {
    // How far the drawn cursor is from Plotly's own grid line for a budget of 5.
    const chart = document.querySelector('.live-chart');
    const left = (node) => node.getBoundingClientRect().left + node.getBoundingClientRect().width / 2;
    return Math.abs(left(chart.querySelector('.live-cursor')) - left(chart.querySelectorAll('.xgrid')[1]));
}"""


def readouts(page):
    return [page.get_by_test_id(name).inner_text() for name in ("selected-count", "cv-error", "radius")]


def solved(page):
    expect(page.locator(".live-view[data-complete=true]")).to_be_visible()
    wait_until_idle(page)
    return page.get_by_test_id("nu-slider")


@pytest.fixture
def study(tmp_path):
    rng = np.random.default_rng(0)
    ill = np.arange(120) % 2
    names = [HOSTILE, "liver_a", "liver_b", "weight", "height"]
    frame = pd.DataFrame(rng.normal(size=(120, 5)) + np.outer(ill, [1.5, 0.5, 0.5, 1.2, 1]), columns=names)
    frame.assign(site=list("NSE") * 40, label=np.where(ill, "ill", "well")).to_csv(
        tmp_path / "study.csv", index=False
    )
    return tmp_path / "study.csv"


def test_upload_group_and_drag(page, stranger, server, study):
    page.goto(server.url)
    upload(page, study)
    go_to(page, "Groups")
    page.get_by_label("Search columns").fill("liver_*")
    expect(page.get_by_test_id("columns-listed")).to_have_text("2 of 6 columns")
    page.get_by_role("button", name="Make group", exact=True).click()
    expect(page.get_by_test_id("group-row")).to_contain_text("liver")
    go_to(page, "Explore")
    expect(page.locator(".live-label")).to_contain_text("of 5 groups")
    wait_until_idle(page)

    points = slider_points(page)
    page.mouse.move(*points[0])
    page.mouse.down()
    before, bars = readouts(page), page.locator(".live-overlay .live-bars").first.get_attribute("d")
    page.mouse.move(*points[3], steps=4)
    during = readouts(page)
    assert all(old != new for old, new in zip(before, during, strict=True)), (before, during)
    assert page.locator(".live-overlay .live-bars").first.get_attribute("d") != bars
    page.mouse.up()
    wait_until_idle(page)
    expect(page.locator(".live-panel").first).to_contain_text(HOSTILE)
    assert not page.locator(".live-view img, .live-view b, .live-view a").count()

    page.reload()
    expect(page.locator(".live-label")).to_contain_text("at most 4 of 5 groups")
    assert readouts(page) == during
    stranger.goto(page.url)
    expect(stranger.get_by_role("heading", level=1)).to_contain_text("Wdbc")


def test_the_landing_page_fits_one_screen_and_follows_keys_links_and_resizing(page, server):
    page.goto(f"{server.url}/?keep=4&seed=oops")
    expect(page.get_by_test_id("stToast")).to_contain_text("'oops' for seed cannot be used")
    slider = solved(page)
    boxes = [chart.bounding_box() for chart in page.locator(".live-chart").all()]
    assert len(boxes) == 4 and max(box["y"] + box["height"] for box in boxes) <= 720

    slider.press("ArrowRight")
    expect(page.locator(".live-label")).to_have_text("ν = 0.17: at most 5 of 30 features")
    expect(page).to_have_url(re.compile(r"\?example=wdbc&keep=5$"))
    assert page.evaluate(CURSOR_ERROR) < 1
    page.set_viewport_size({"width": 1700, "height": 900})
    wait_until_idle(page)
    assert page.evaluate(CURSOR_ERROR) < 1

    page.get_by_text("Paper's rule").click()
    expect(page.locator(".live-sentence")).to_contain_text("paper's rule keeps only")
    expect(slider).to_have_value("4")


def test_cancelling_a_killed_worker_and_trying_again(page, server):
    page.goto(f"{server.url}/?example=digits&folds=50")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.get_by_test_id("nu-slider")).to_be_visible()
    for worker in server.workers():
        worker.kill()
    expect(page.get_by_test_id("stAlert")).to_contain_text("The process that was solving this stopped")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_test_id("stAlert")).to_have_count(0)
    expect(page.get_by_test_id("nu-slider")).to_be_enabled()
