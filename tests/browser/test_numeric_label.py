import re

from playwright.sync_api import expect

from tests.support.dashboard import go_to, wait_until_idle


def test_a_numeric_label_is_never_spoken_of_as_classes_and_can_be_cut(page, server):
    page.goto(f"{server.url}/?example=concrete&refine=true&keep=4")
    expect(page.get_by_test_id("cv-error")).to_have_text(re.compile(r"^[67]\.\d\d$"))
    for title, shown in (
        ("Explore", "Predicted against actual"),
        ("Validate", "Residuals"),
        ("Data", "logarithm"),
    ):
        go_to(page, title)
        expect(page.get_by_text(shown).first).to_be_visible()
        wait_until_idle(page)
        expect(page.get_by_text(re.compile(r"class|guessing|\d\.\d%", re.IGNORECASE))).to_have_count(0)
    page.get_by_role("radio", name="Low or high").click()
    expect(page.get_by_text("Positive class").first).to_be_attached()
