import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.dashboard import upload, wait_until_idle

INPUTS = Path(__file__).parents[1] / "reading" / "inputs"


def test_back_and_forward_move_between_pages_and_keep_an_upload(page, server):
    heading = page.locator(".page-heading")
    page.goto(server.url)
    expect(page.locator(".live-view[data-complete=true]")).to_be_visible()
    wait_until_idle(page)
    page.get_by_test_id("nu-slider").press("End")
    expect(page).to_have_url(re.compile("keep=30"))
    upload(page, INPUTS / "leaky_column.csv")
    page.get_by_role("button", name="Ignore it").click()
    expect(page.locator(".data-heading")).to_contain_text("× 8 features")

    page.go_back()
    expect(heading).to_contain_text("leaky_column.csv48 rows × 8 features")
    expect(page).to_have_url(f"{server.url}/")
    page.go_forward()
    expect(page.locator(".data-heading")).to_contain_text("leaky_column.csv48 samples × 8 features")
