import re

from playwright.sync_api import expect

from spsvm_core.studies.lessons import LESSONS
from tests.support.dashboard import wait_until_idle

OVERFLOWING = """() => [...document.querySelectorAll(
    '[data-testid=stMain], .live-sentence, .live-value, .live-caption, .live-title')]
    .filter(e => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 5)
    .map(e => e.textContent)"""


def settled(page, number):
    expect(page.get_by_role("heading", level=1)).to_contain_text(LESSONS[number].question)
    expect(page.locator(f".st-key-learn-view-{number} .live-chart[data-drawn]").first).to_be_visible()
    wait_until_idle(page)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def test_every_lesson_fits_the_projector(server, page):
    page.goto(f"{server.url}/learn?lesson=1&present=true")
    for number in LESSONS:
        if number > 1:
            page.get_by_role("button", name="Next").click()
        settled(page, number)
        page.get_by_role("slider", name=re.compile("...")).press("End")
        expect(page.get_by_test_id("stSidebar")).to_be_hidden()
        expect(page.locator(".live-sentence")).to_be_in_viewport(ratio=1)
        assert not page.evaluate(OVERFLOWING)


def test_moved_points_are_solved_again_and_travel_in_the_link(server, page):
    page.goto(f"{server.url}/learn?lesson=1&C=1000&points=-2_0_-4_1~2_0")
    settled(page, 1)
    width, points = page.get_by_test_id("margin"), page.locator(".live-handle")
    expect(width).to_have_text("4.00")

    (left, level), (right, _) = centre(points.nth(0)), centre(points.nth(2))
    drag(page, (right, level), ((left + right) / 2, level))
    expect(width).to_have_text(re.compile(r"2\.0[0-2]|1\.9[89]"))

    page.get_by_role("radio", name="Add ◆ B").click()
    expect(page).to_have_url(re.compile("mode=B"))
    wait_until_idle(page)
    page.mouse.click(left + (right - left) / 4, level)
    expect(width).to_have_text(re.compile(r"1\.0[0-2]|0\.9[89]"))
    points.nth(3).press("ArrowRight")
    expect(width).to_have_text(re.compile(r"1\.[12]\d"))
    shown = width.inner_text()
    wait_until_idle(page)

    page.goto(page.url)
    settled(page, 1)
    expect(width).to_have_text(shown)
    drag(page, centre(points.nth(3)), (1270, level))
    expect(width).to_have_text(re.compile(r"2\.0[0-2]|1\.9[89]"))
    page.get_by_role("button", name="Reset").click()
    expect(points).to_have_count(24)


def test_on_a_phone_no_text_is_cut_and_only_a_tap_adds_a_point(server, page):
    page.set_viewport_size({"width": 375, "height": 667})
    page.goto(f"{server.url}/learn?lesson=1&C=100")
    settled(page, 1)
    assert not page.evaluate(OVERFLOWING.replace("[data-testid=stMain]", ".live-heading"))
    plane, points = page.locator(".live-editor"), page.locator(".live-handle")
    plane.scroll_into_view_if_needed()
    before, touch = plane.bounding_box(), page.context.new_cdp_session(page)

    def stroke(*drops):
        x, y = (plane.bounding_box()[axis] + 8 for axis in "xy")
        for kind, drop in [("touchStart", 0), *(("touchMove", drop) for drop in drops)]:
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y + drop}]})
        if drops:  # the finger rests, or the page would coast on and the tap would only stop it
            page.wait_for_timeout(200)
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    stroke(-20, -40, -60)
    wait_until_idle(page)
    assert plane.bounding_box()["y"] < before["y"] and points.count() == 24
    stroke()
    expect(points).to_have_count(25)
