from playwright.sync_api import expect

from tests.support.dashboard import go_to, wait_until_idle


def test_a_comparison_reaches_a_verdict_and_two_settings_can_be_pinned(page, server):
    page.goto(f"{server.url}/compare?example=orange&budget=2")
    expect(page.get_by_text("Cancel", exact=True)).to_be_visible()
    page.get_by_role("button", name="Methods:").click()
    for title in page.get_by_test_id("stCheckbox").filter(has_text="R-SVM").all():
        title.click()
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stAlert")).to_contain_text("with 2 features")
    wait_until_idle(page)
    page.get_by_role("combobox").click()
    page.get_by_role("option", name="SVM-RFE").click()
    expect(page.get_by_test_id("stToast")).to_contain_text("now SVM-RFE")
    page.get_by_text("Selections", exact=True).click()
    expect(page.locator(".still-chart").first).to_contain_text("x1²")

    page.get_by_text("Two settings", exact=True).click()
    for side in (0, 1):
        page.get_by_role("button", name="Pin the current model").nth(side).click()
        expect(page.get_by_role("button", name="Unpin")).to_have_count(side + 1)
    expect(page.get_by_test_id("stAlert")).to_contain_text("A and B are level")
    page.get_by_label("Budget", exact=True).first.fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stAlert")).to_contain_text("B wins")
    go_to(page, "Groups")
    wait_until_idle(page)
    go_to(page, "Compare")
    expect(page.get_by_test_id("stAlert")).to_contain_text("B wins")
