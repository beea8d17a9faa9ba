import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.support.dashboard import go_to, upload, wait_until_idle


def flawed_study(path):
    """Counts that differ only in depth, with uneven batches, a code for a missing age and two copies."""
    random, rows = np.random.default_rng(0), np.arange(40)
    depth = random.lognormal(0, 0.35, (40, 1)) * (2 - rows % 2)[:, None]
    frame = pd.DataFrame(random.poisson(random.lognormal(4, 1, 24) * depth)).add_prefix("g")
    frame = frame.assign(
        age=np.where(rows < 2, 999, 30 + rows * 7 % 31),
        batch=np.where((rows % 2 == 0) != (rows < 8), "*run1*", "<i>run2"),
        label=np.array(["AD", "HC"])[rows % 2],
    )
    pd.concat([frame, frame[4:6]]).to_csv(path, index=False)
    return path


def test_open_points_follow_the_error_until_they_are_settled(page, server, tmp_path):
    page.goto(f"{server.url}/data")
    upload(page, flawed_study(tmp_path / "flawed.csv"))
    main = page.get_by_test_id("stMain")
    expect(main).to_contain_text("Study design: 4 points to settle")
    expect(page.locator(".data-batches")).to_contain_text("*run1*<i>run2")
    for left, remedy in ((3, "Read as missing"), (2, "Remove the repeats"), (1, "Use counts per million")):
        wait_until_idle(page)
        page.get_by_role("button", name=remedy).click()
        expect(main).to_contain_text(f"Study design: {left} point")
    expect(page.locator(".data-heading")).to_contain_text("40 samples × 25 features")

    go_to(page, "Validate")
    expect(main).to_contain_text("Still open: batches.")
    expect(page.get_by_test_id("figure-sensitivity")).to_contain_text("Sensitivity for 'AD'")
    page.get_by_role("link", name="Settle the study design on Data").click()
    page.get_by_role("button", name="Leave one batch out").click()
    expect(main).to_contain_text("Study design: nothing to settle")
