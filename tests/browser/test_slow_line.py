"""What a page does while the server's answers are on their way."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import wait_until_idle


@pytest.fixture
def answers_held(stranger):
    """Within the block that it gives, the stranger's tab sends as usual and hears nothing."""
    held = None

    def connect(browser_side):
        def relay(message):
            browser_side.send(message) if held is None else held.append((browser_side, message))

        browser_side.connect_to_server().on_message(relay)

    @contextmanager
    def holding():
        nonlocal held
        held = []
        yield held
        while held:
            side, message = held.pop(0)
            side.send(message)
        held = None

    stranger.clock.install()
    stranger.route_web_socket("**/_stcore/stream", connect)
    return holding


def test_a_download_outlasts_other_tabs_runs(server, page, stranger, answers_held):
    page.goto(f"{server.url}/learn?lesson=1")
    stranger.goto(f"{server.url}/export")
    button = stranger.get_by_role("button", name="Download the model")
    button.wait_for()
    wait_until_idle(stranger)
    with stranger.expect_download(timeout=30_000) as download, answers_held() as held:
        button.click()
        while not held:
            stranger.wait_for_timeout(50)
        for mode in ("Add ◆ B", "Add ● A", "Add ◆ B"):
            page.get_by_role("radio", name=mode).click()
            wait_until_idle(page)
    assert b"spsvm-model" in download.value.path().read_bytes()


def test_a_preset_pressed_during_a_solve_is_applied_whole(server, stranger, answers_held):
    stranger.goto(f"{server.url}/radius?example=wdbc&view=dimensions&rows=3000&lowest=200&highest=300")
    expect(stranger.get_by_role("button", name="Cancel")).to_be_visible()
    with answers_held():
        stranger.get_by_role("button", name="Simplex").first.click()
        stranger.clock.run_for(1000)  # the job's polls go on, with the controls as they were
    expect(stranger.locator(".live-sentence")).to_contain_text("1.3663 half diameters")
    wait_until_idle(stranger)
    assert [stranger.get_by_label(end, exact=True).input_value() for end in ("From", "To")] == ["1", "30"]


def test_an_answer_that_was_on_its_way_does_not_undo_a_later_choice(server, stranger, answers_held):
    stranger.goto(f"{server.url}/validate?example=orange&folds=2")
    expect(stranger.get_by_test_id("reported-error")).to_be_visible()
    stranger.locator("summary").get_by_text("Folds", exact=True).click()
    wait_until_idle(stranger)
    auc, seed = stranger.get_by_role("radio", name="AUC"), stranger.get_by_label("Seed", exact=True)
    with answers_held() as held:
        stranger.get_by_label("Repeats", exact=True).press("ArrowUp")
        stranger.clock.run_for(1000)
        while not any(b"Cancel" in message for _, message in held):
            stranger.wait_for_timeout(20)
        earlier = len(held)
        auc.click()
        seed.fill("7")
        seed.press("Enter")
        for _ in range(earlier):
            side, message = held.pop(0)
            side.send(message)
        expect(stranger.get_by_role("button", name="Cancel").first).to_be_visible()
        stranger.clock.run_for(1000)  # the job's polls report what the controls now show
        assert auc.is_checked() and seed.input_value() == "7"
    wait_until_idle(stranger)
    assert {"repeats=2", "measure=auc", "seed=7"} <= set(stranger.url.split("&"))
