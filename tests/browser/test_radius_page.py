import re

from playwright.sync_api import expect

from tests.support.dashboard import slider_points


def test_the_ball_is_round_and_moves_during_a_drag(page, server):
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
