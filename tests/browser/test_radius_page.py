import re

from playwright.sync_api import expect

from tests.support.dashboard import slider_points


def test_the_sliders_move_live_and_the_link_brings_the_same_view_back(page, server):
    page.goto(f"{server.url}/radius?example=wdbc&sample=50&folds=2")
    radius = page.get_by_test_id("radius")
    expect(page.locator(".live-chart[data-drawn]")).to_have_count(2)
    circle = page.locator(".live-overlay .live-line").first
    box, before = circle.bounding_box(), radius.inner_text()
    assert abs(box["width"] - box["height"]) < 2  # equal scale
    steps = slider_points(page, "mu-slider")
    page.mouse.move(*steps[10])
    page.mouse.down()
    page.mouse.move(*steps[18])
    expect(radius).not_to_have_text(before)  # the button is still down
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"mu=0\.9"))

    page.get_by_text("Bounds by dimension", exact=True).click()
    page.get_by_role("button", name="Simplex").first.click()
    expect(page.locator(".live-sentence")).to_contain_text("1.3663 half diameters, so the paper's claim")

    page.get_by_text("Radius against margin", exact=True).click()
    page.get_by_role("button", name="Least product").click()
    expect(page).to_have_url(re.compile("at="))
    shown = {
        name: page.get_by_test_id(name).inner_text() for name in ("product", "cv-error", "selected-count")
    }
    page.context.clear_cookies()  # the link alone must carry the view
    page.reload()
    for test_id, text in shown.items():
        expect(page.get_by_test_id(test_id)).to_have_text(text)
