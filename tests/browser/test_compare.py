import re

from playwright.sync_api import expect

from tests.support.dashboard import go_to, wait_until_idle


def test_a_comparison_reaches_a_verdict_and_two_settings_can_be_pinned(page, server):
    methods = "nu-sp-svm-2,svm-rfe,f-test,random-forest,r-svm-plus"
    page.goto(f"{server.url}/compare?example=orange&budget=2&methods={methods}")
    expect(page.get_by_text("Cancel", exact=True)).to_be_visible()
    page.get_by_role("button", name="Methods:").click()
    for slow in ("forest", "R-SVM⁺$"):
        page.get_by_test_id("stCheckbox").filter(has_text=re.compile(slow)).click()
    expect(page).to_have_url(re.compile("methods=nu-sp-svm-2(,|%2C)svm-rfe(,|%2C)f-test(&|$)"))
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


def test_it_opens_on_the_users_budget_and_the_pick_reaches_the_methods_paragraph(page, server):
    page.goto(f"{server.url}/compare?example=orange&keep=3&folds=2&methods=nu-sp-svm-2,f-test&norm=2")
    expect(page.get_by_role("radio", name="At its lowest error")).to_be_checked()  # as the link says
    go_to(page, "Explore")
    expect(page.locator(".live-view[data-complete=true]")).to_be_visible()
    page.get_by_test_id("nu-slider").press("ArrowLeft")
    expect(page).to_have_url(re.compile("keep=2"))
    go_to(page, "Compare")
    expect(page.get_by_label("Budget in features", exact=True)).to_have_value("2")
    expect(page.locator(".still-chart .legend")).to_contain_text("★ ν-SP-SVM (2-norm)")
    wait_until_idle(page)

    chart = page.locator(".still-chart").element_handle()
    page.get_by_role("combobox").click()
    page.get_by_role("option", name="F-test").click()
    expect(page.locator(".still-chart .legend")).to_contain_text(re.compile("★ [^ν]"))
    assert chart.evaluate("chart => chart.isConnected")  # redrawn in place, so it does not blink
    go_to(page, "Export")
    expect(page.get_by_text("at a budget of 2,")).to_be_visible()
    expect(page.get_by_text("after comparing 2 methods by cross-validation")).to_be_visible()
