import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support.dashboard import go_to, slider_points, upload, wait_until_idle

HOSTILE = "![x](/x.png) <b>bold</b> $a$"
CURSOR_ERROR = """() => {
    // How far the drawn cursor is from Plotly's own tick for a budget of 5.
    const chart = document.querySelector('.live-chart');
    const left = (node) => node.getBoundingClientRect().left + node.getBoundingClientRect().width / 2;
    const tick = [...chart.querySelectorAll('.xtick text')].find((text) => text.textContent === '5');
    return Math.abs(left(chart.querySelector('.live-cursor')) - left(tick));
}"""


def readouts(page):
    return [page.get_by_test_id(name).inner_text() for name in ("selected-count", "cv-error", "radius")]


def solved(page):
    expect(page.locator(".live-view[data-complete=true]")).to_be_visible()
    wait_until_idle(page)
    return page.get_by_test_id("nu-slider")


def fits_one_screen(page):
    boxes = [cell.bounding_box() for cell in page.locator(".live-grid > *").all()]
    return len(boxes) == 4 and max(box["y"] + box["height"] for box in boxes) <= 720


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


def test_upload_group_and_drag(page, server, study):
    page.goto(f"{server.url}/data")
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
    before, dots = (
        readouts(page),
        page.locator(".live-chart", has_text="pull apart").locator(".live-points").first.get_attribute("d"),
    )
    answer = page.get_by_test_id("answer").inner_text()
    page.mouse.move(*points[3], steps=4)
    assert page.get_by_test_id("answer").inner_text()[0] + answer[0] == "41"
    expect(page.locator(".live-ranked")).to_have_count(4)
    during = readouts(page)
    assert all(old != new for old, new in zip(before, during, strict=True)), (before, during)
    assert (
        page.locator(".live-chart", has_text="pull apart").locator(".live-points").first.get_attribute("d")
        != dots
    )
    page.mouse.up()
    wait_until_idle(page)
    expect(page.locator(".live-panel").first).to_contain_text(HOSTILE)
    expect(page.locator(".still-chart .gtitle", has_text=HOSTILE)).to_be_visible()
    assert not page.locator(".live-view img, .live-view b, .live-view a").count()

    page.reload()
    expect(page.locator(".live-label")).to_contain_text("at most 4 of 5 groups")
    assert readouts(page) == during
    page.get_by_label("At most", exact=True).fill("2")
    page.keyboard.press("Enter")
    expect(page.locator(".live-label")).to_contain_text("at most 2 of 5 groups")


def test_the_landing_page_fits_one_screen_and_follows_keys_and_resizing(page, server):
    page.goto(f"{server.url}/?keep=4")
    slider = solved(page)
    assert fits_one_screen(page)
    error = page.get_by_test_id("cv-error").inner_text()
    expect(page.get_by_test_id("answer")).to_contain_text(
        re.compile(f"^4 of the 30 features .* {error} error")
    )

    page.get_by_test_id("view-method").click()
    expect(page.get_by_text("Weight of each feature")).to_be_visible()
    assert solved(page) and fits_one_screen(page)
    slider.press("ArrowRight")
    expect(page.locator(".live-label")).to_have_text("ν = 0.17: at most 5 of 30 features")
    expect(page).to_have_url(re.compile(r"\?example=wdbc&keep=5&view=method$"))
    assert page.evaluate(CURSOR_ERROR) < 1
    page.set_viewport_size({"width": 1700, "height": 900})
    wait_until_idle(page)
    assert page.evaluate(CURSOR_ERROR) < 1
    expect(page.get_by_test_id("view-method")).to_have_attribute("aria-pressed", "true")


def test_the_features_to_swap_wrap_and_the_keyboard_goes_on_after_a_swap(page, server):
    page.goto(f"{server.url}/?example=wdbc&folds=2&keep=9&refine=false")
    solved(page)
    page.locator(".live-row-action").first.press("Enter")
    swap = page.locator(".st-key-panel-swaps").get_by_role("button", name="Swap").first
    expect(swap).to_be_in_viewport()
    names = page.locator(".st-key-own-panel [data-testid=stButtonGroup] button")
    assert len({name.bounding_box()["y"] for name in names.all()}) > 1
    swap.press("Enter")
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("nu-slider")).to_be_focused()
