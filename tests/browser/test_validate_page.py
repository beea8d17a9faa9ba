import numpy as np
from playwright.sync_api import expect

from spsvm_core import Analysis, run
from tests.support.dashboard import go_to, upload, wait_until_idle
from tests.support.samples import noise


def test_a_researcher_gets_the_figure_that_the_library_gives(page, server, tmp_path):
    frame = noise(0, 50, 2)
    frame[["x0", "x1"]] += np.outer(frame.label == "b", [1.5, 1.5])
    frame.to_csv(path := tmp_path / "study.csv", index=False)
    page.goto(f"{server.url}/data")
    upload(page, path)
    go_to(page, "Explore")
    wait_until_idle(page)
    page.get_by_test_id("nu-slider").press("Home")
    wait_until_idle(page)

    go_to(page, "Validate")
    verdict = page.get_by_test_id("verdict")
    expect(verdict).to_contain_text("Not yet the one to report")
    expect(page.get_by_role("checkbox", name="I fixed this before")).not_to_be_checked()
    page.get_by_role("button", name="Get the honest error").click()
    expect(verdict).to_contain_text("Report this")

    page.get_by_text("Could it be chance?").click()
    page.get_by_role("button", name="Shuffle 99 times").click()
    shuffles = page.get_by_role("spinbutton", name="Shuffles")
    expect(shuffles).to_have_value("99")
    shuffles.fill("2")
    shuffles.press("Enter")
    expect(page.get_by_text("Of 2 label shuffles, none")).to_be_visible()
    wait_until_idle(page)
    expect(page.get_by_test_id("stException")).to_have_count(0)

    page.get_by_role("tab", name="Tune").click()
    page.get_by_role("button", name="Tune", exact=True).click()
    expect(page.get_by_text("Your model is now")).to_be_visible()
    page.get_by_role("tab", name="Honest error").click()
    expect(verdict).to_contain_text("Each fold chose the budget, the norm, C and C′ afresh")
    expected = run(path, Analysis(refine=True, tune="quick", nested=True))
    expect(page.get_by_test_id("reported-error")).to_have_text(f"{expected.nested_error:.1%}")

    page.get_by_role("tab", name="Stability").click()
    page.get_by_role("button", name="Resample 60 times").click()
    expect(page.get_by_text("of 60 resamples")).to_be_visible()


def test_a_goal_reaches_the_verdict_explore_and_predict(page, server, tmp_path):
    frame = noise(0, 90, 2)
    frame["x0"] += 1.5 * (frame.label == "b")
    frame.to_csv(path := tmp_path / "loans.csv", index=False)
    page.goto(f"{server.url}/data")
    upload(page, path)
    go_to(page, "Validate")
    page.get_by_text("Lowest cost").click()
    cost = run(frame, Analysis(refine=True, miss_costs={"b": 5})).to_dict()["cv_cost"]
    expect(page.get_by_test_id("reported-error")).to_have_text(f"{cost:.3f}")
    expect(page.get_by_text("Brier score is")).to_be_visible()

    go_to(page, "Explore")
    expect(page.get_by_test_id("cv-error")).to_contain_text(f"{cost:.3f}")
    page.get_by_role("button", name="Predict new rows").click()
    expect(page).to_have_title("Export · SP-SVM Explorer")
    frame.assign(x0=frame.x0 + 2).to_csv(shifted := tmp_path / "cohort.csv", index=False)
    wait_until_idle(page)
    page.locator("input[type=file]").set_input_files(shifted)
    expect(page.get_by_text("These rows differ from the training rows")).to_be_visible()
    expect(page.get_by_test_id("figure-cost")).to_be_visible()
