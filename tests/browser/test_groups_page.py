from playwright.sync_api import expect

from spsvm_core.groups import Group, GroupSet, read_groups
from tests.support.dashboard import go_to, overflowing, wait_until_idle

MEANS = tuple(
    f"mean {name}"
    for name in (
        *("radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity"),
        *("concave points", "symmetry", "fractal dimension"),
    )
)
MARKUP = "![x](/x.png) <b>size</b>"
AFTER_SEVEN_EDITS = GroupSet(
    (
        Group("mean", MEANS),
        Group(MARKUP, ("worst radius", "worst area", "worst perimeter"), note="The largest nuclei"),
    ),
    always_keep=("texture error",),
    ungrouped="drop",
)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tick(page, *columns):
    for column in columns:
        page.get_by_label("Search columns").fill(column)
        page.get_by_role("checkbox", name=column, exact=True).click()


def group_names(page):
    return page.get_by_test_id("group-row").get_by_role("button")


def test_quick_edits_survive_undo_a_page_switch_and_a_refresh(page, server):
    page.goto(f"{server.url}/groups?example=wdbc&folds=2&refine=false")
    page.get_by_label("Search columns").press_sequentially("mean*")
    expect(page.get_by_test_id("columns-listed")).to_have_text("10 of 30 columns")
    press(page, "Make group")  # 1
    tick(page, "worst radius", "worst area")
    page.get_by_label("Name of the new group").press_sequentially("size\n")  # 2
    press(page, "size")
    page.get_by_label("Group name").fill(MARKUP)  # 3
    page.get_by_label("Note", exact=True).fill("The largest nuclei")  # 4
    tick(page, "worst perimeter")
    press(page, "Add")  # 5
    tick(page, "texture error")
    page.get_by_label("Mark or ungroup these columns").select_option("keep")  # 6
    page.get_by_label("What becomes of ungrouped columns").select_option("drop")  # 7
    # Edits 8 to 10 and the three undos come in one instant, far faster than the server can answer.
    page.evaluate(
        """() => {
            const controls = () => [...document.querySelectorAll('.group-editor :is(button, input)')];
            for (const name of ['Excluded', 'Even out group sizes', 'Dissolve', 'Undo', 'Undo', 'Undo'])
                controls().find((control) => (control.ariaLabel ?? control.textContent) === name).click();
        }"""
    )
    go_to(page, "Data")
    page.reload()
    go_to(page, "Groups")
    expect(group_names(page)).to_have_text(["mean", MARKUP])
    expect(page.get_by_role("button", name="Redo")).to_have_attribute(
        "title", f"Redo (Ctrl+Shift+Z): Marked '{MARKUP}' as excluded"
    )
    wait_until_idle(page)
    page.get_by_test_id("nu-slider").press("End")
    expect(page.locator("[data-testid=group-row][data-selected=true]")).to_have_count(2)
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="JSON").click()
    assert read_groups(download.value.path().read_bytes()) == AFTER_SEVEN_EDITS


def test_a_price_is_asked_for_typed_and_undone(page, server):
    page.goto(f"{server.url}/groups?example=clinic&spend=120&folds=2")
    price = page.get_by_label("Price of group MRI")
    price.fill("")
    price.press("Enter")
    expect(page.get_by_text("No price yet for 1 group: MRI.")).to_be_visible()
    price.fill("-40")
    price.press("Enter")
    expect(page.get_by_role("alert").filter(has_text="The price of 'MRI' is '-40'")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(price).to_have_value("240")
    expect(page.get_by_text("spending at most 120 of 480")).to_be_visible()


def test_prices_typed_down_the_list_land_in_their_rows_although_no_timer_has_its_turn(stranger, server):
    stranger.goto(f"{server.url}/groups?example=orange&folds=2")
    stranger.get_by_role("switch", name="Use prices").click()
    fields = stranger.locator(".ge-list .ge-price")
    fields.first.focus()
    wait_until_idle(stranger)
    stranger.evaluate(
        "window.timer = setTimeout, setTimeout = (act, ms, ...rest) => timer(act, ms || 500, ...rest)"
    )
    stranger.keyboard.type("11\n22\n33\n")
    expect(stranger.locator(".group-editor")).to_have_attribute("data-busy", "false")
    assert [fields.nth(row).input_value() for row in range(4)] == ["11", "22", "33", ""]


def test_the_page_fits_a_small_laptop(page, server):
    page.set_viewport_size({"width": 1024, "height": 768})
    page.goto(f"{server.url}/groups?example=clinic&spend=120&folds=2")
    expect(page.locator(".live-view[data-complete=true]")).to_be_visible()
    wait_until_idle(page)
    assert not overflowing(page, ".ge-line, .ge-pane, .live-top, .live-view")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
