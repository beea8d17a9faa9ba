import re

from playwright.sync_api import expect

from spsvm_core.studies.lessons import LESSONS, budget, grouping
from spsvm_core.studies.lessons.lesson import Setting
from tests.support.dashboard import go_to, wait_until_idle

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


def test_every_lesson_opens_by_its_link_and_fits_the_projector(server, page):
    for number, lesson in LESSONS.items():
        knob = lesson.modes[lesson.first_mode].knob
        page.goto(f"{server.url}/learn?lesson={number}&{knob.name}={knob.values[-2]}&present=true")
        settled(page, number)
        expect(page.get_by_role("slider", name=re.compile("..."))).to_have_value(str(len(knob.values) - 2))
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


def test_a_bad_link_falls_back_and_the_keyboard_moves_the_slider(server, page):
    page.goto(f"{server.url}/learn?lesson=3&seed=2&keep=99")
    expect(page.get_by_test_id("stToast")).to_contain_text("cannot be used")
    settled(page, 3)
    page.get_by_role("slider").press("ArrowLeft")
    expect(page).to_have_url(re.compile(r"\?lesson=3&seed=2&keep=9$"))
    expect(page.locator(".live-sentence")).to_have_text(budget.view(Setting(2, "budget")).sentences[8])
    assert not page.evaluate(OVERFLOWING)
    page.get_by_role("button", name="Formula").click()
    expect(page.locator(".st-key-learn-formula .katex-display")).to_have_count(len(budget.LESSON.formulas))


def test_open_in_explore_sets_the_users_groups_aside(server, page):
    page.goto(f"{server.url}/?example=wdbc&groups=Ten measurements")
    expect(page.locator(".live-label")).to_contain_text("of 10 groups")
    go_to(page, "Learn")
    page.get_by_text("5. Groups").click()
    settled(page, 5)
    page.get_by_role("button", name="Open in Explore").click()
    expect(page.locator(".live-label")).to_contain_text(f"of {grouping.N_GROUPS} groups")

    go_to(page, "Learn")
    settled(page, 5)
    page.get_by_role("button", name="Back to my table").click()
    expect(page.locator(".live-label")).to_contain_text("of 10 groups")


def test_presenting_keeps_the_seed_and_the_list_of_lessons_at_hand(server, page):
    page.goto(f"{server.url}/learn?lesson=3&present=true")
    settled(page, 3)
    page.get_by_role("button", name="More").click()
    page.get_by_label("Seed", exact=True).fill("2")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("seed=2"))
    page.get_by_text("1. Margin").click()
    settled(page, 1)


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
