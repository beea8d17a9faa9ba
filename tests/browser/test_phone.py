import re

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import overflowing, wait_until_idle

SCROLLED = "document.querySelector('[data-testid=stMain]').scrollTop"


def touch(phone, x, y, *moves):
    """Puts a finger down, moves it by each (right, down) from there, and lifts it."""
    screen = phone.context.new_cdp_session(phone)

    def send(kind, *points):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points)})

    send("touchStart", {"x": x, "y": y})
    for right, down in moves:
        send("touchMove", {"x": x + right, "y": y + down})
    if moves:  # the finger rests, or the page would coast on and a tap would only stop it
        phone.wait_for_timeout(150)
    send("touchEnd")


def middle_in_view(target):
    target.evaluate("target => target.scrollIntoView({block: 'center'})")
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def scrolls_from(phone, target):
    place, before = middle_in_view(target), phone.evaluate(SCROLLED)
    way = 1 if before > 60 else -1
    touch(phone, *place, *((0, way * drop) for drop in (20, 40, 60)))
    return abs(phone.evaluate(SCROLLED) - before) > 20


def opened(phone, address):
    phone.goto(address)
    expect(phone.locator(":is(.live-chart, .still-chart)[data-drawn]").first).to_be_attached()
    wait_until_idle(phone)


@pytest.mark.parametrize(
    "address",
    [
        "/?example=orange&folds=2&keep=4",
        "/?example=orange&folds=2&keep=4&view=method",
        "/groups?example=orange&folds=2&keep=4",
        "/validate?example=orange&folds=2&keep=4",
        "/compare?example=orange&folds=2&methods=f-test",
        "/radius?example=wdbc",
        "/learn?lesson=3",
    ],
)
def test_a_scroll_that_starts_on_a_chart_or_the_slider_only_scrolls(server, phone, address):
    def state():
        return phone.url, phone.locator(".live-label").all_inner_texts()

    opened(phone, server.url + address)
    before = state()
    for target in phone.locator(".live-area, .still-chart, .live-track > input").filter(visible=True).all():
        assert scrolls_from(phone, target), target
    wait_until_idle(phone)
    assert state() == before


def test_a_tap_moves_the_slider_which_alone_stays_pinned_clear_of_the_logo(server, phone):
    opened(phone, f"{server.url}/?example=orange&folds=2&keep=1")
    touch(phone, *middle_in_view(phone.locator(".live-chart:has(.live-cursor) .live-area").first))
    expect(phone).not_to_have_url(re.compile(r"keep=1\b"))
    middle_in_view(phone.locator(".live-chart").last)
    bar, track = (phone.locator(part).bounding_box() for part in ("[data-testid=stHeader]", ".live-track"))
    assert bar["y"] + bar["height"] - 1 <= track["y"] and track["y"] + track["height"] < 667 / 6
    expect(phone.locator(".live-readouts")).not_to_be_in_viewport()


def test_no_text_of_a_lesson_is_cut_and_only_a_tap_or_a_sideways_drag_edits_its_points(server, phone):
    opened(phone, f"{server.url}/learn?lesson=1&C=100")
    assert not overflowing(phone, ".live-heading")
    points = phone.locator(".live-handle")

    def places():
        return points.evaluate_all("(all) => all.map((point) => point.ariaLabel)")

    before = places()
    assert scrolls_from(phone, points.last) and places() == before
    touch(phone, *middle_in_view(points.last), (20, 0), (30, 10), (30, 30))
    expect(phone).to_have_url(re.compile("points="))
    assert places()[:-1] == before[:-1] and places() != before
    wait_until_idle(phone)
    corner = phone.locator(".live-editor").bounding_box()
    touch(phone, corner["x"] + 8, corner["y"] + corner["height"] - 8)
    expect(points).to_have_count(len(before) + 1)
