import re

from playwright.sync_api import expect

from tests.support.dashboard import go_to, wait_until_idle


def test_a_price_is_asked_for_typed_and_undone(page, server):
    page.goto(f"{server.url}/groups?example=clinic&spend=120")
    expect(page.get_by_text("spending at most 120 of 480")).to_be_visible()
    price = page.get_by_label("Price of group MRI")
    price.fill("")
    price.press("Enter")
    expect(page.get_by_text("No price yet for 1 group: MRI.")).to_be_visible()
    price.fill("-40")
    price.press("Enter")
    expect(page.get_by_role("alert").filter(has_text="The price of 'MRI' is '-40'")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(price).to_have_value("240")


def test_a_swap_makes_a_panel_that_is_judged_honestly_and_can_be_left(page, server):
    page.goto(f"{server.url}/?example=clinic&spend=120")
    wait_until_idle(page)
    leaving = page.locator(".live-ranked td:first-child").nth(1).inner_text()
    page.get_by_role("row", name=leaving).get_by_role("button", name="Swap").click()
    expect(page.get_by_text(f"In place of '{leaving}'")).to_be_in_viewport()
    page.locator(".st-key-panel-swaps").get_by_role("button", name="Swap").first.click()
    expect(page.get_by_text("too hopeful to report")).to_be_visible()
    expect(page).to_have_url(re.compile("panel="))
    go_to(page, "Validate")
    expect(page.get_by_test_id("verdict")).to_contain_text("chosen by looking at this table")
    go_to(page, "Explore")
    page.get_by_role("button", name="Back to the slider").click()
    expect(page.get_by_text("spending at most 120 of 480").first).to_be_visible()
