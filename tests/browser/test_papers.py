from playwright.sync_api import expect

from spsvm_core.studies.reproduction.running import EXPERIMENTS
from tests.support.dashboard import wait_until_idle


def test_each_experiment_shows_its_stored_table_and_figure(page, server):
    page.goto(f"{server.url}/papers?experiment=adult")
    expect(page.locator(".page-heading")).to_contain_text("Figure 5 of Gómez-Verdejo")
    expect(page.locator(".paper-table .published")).to_contain_text("16.3 (14)")
    page.get_by_role("tab", name="Along ν").click()
    expect(page.get_by_text("Pruned, as in the paper")).to_be_visible()
    for experiment in EXPERIMENTS.values():
        page.get_by_test_id("stSidebar").get_by_text(experiment.title).click()
        expect(page.locator(".page-heading")).to_contain_text(
            f"{experiment.result} of {experiment.paper} · stored"
        )
        wait_until_idle(page)
        page.get_by_role("tab", name="Figure").click()
        expect(page.locator(".js-plotly-plot .legend").first).to_be_visible()

    page.locator(".js-plotly-plot").first.hover()
    with page.expect_download() as saved:
        page.locator(".modebar-btn[data-title^=Download]").first.click()
    assert "Published error" in saved.value.path().read_text(encoding="utf-8")
