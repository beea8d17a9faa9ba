import re

from playwright.sync_api import expect

from spsvm_core.studies.lessons import LESSONS
from tests.support.dashboard import overflowing, wait_until_idle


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
        assert not overflowing(page, "[data-testid=stMain]")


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
