import json

from playwright.sync_api import expect

from spsvm_core.groups import Group, GroupSet, read_groups
from tests.support.dashboard import go_to, wait_until_idle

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


def exported(page):
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="JSON").click()
    page.get_by_role("dialog").get_by_label("Close").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    return download.value.path()


def import_file(page, name, content):
    page.get_by_role("button", name="Import").click()
    upload = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(upload)


def test_quick_edits_survive_undo_a_page_switch_a_refresh_and_a_round_trip(page, stranger, server):
    page.goto(f"{server.url}/groups")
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
    go_to(page, "Explore")
    expect(page.get_by_text("of 2 groups + 1 kept")).to_be_visible()
    page.reload()
    go_to(page, "Groups")
    expect(group_names(page)).to_have_text(["mean", MARKUP])
    expect(page.get_by_role("button", name="Redo")).to_have_attribute(
        "title", f"Redo (Ctrl+Shift+Z): Marked '{MARKUP}' as excluded"
    )
    saved = exported(page).read_bytes()
    assert read_groups(saved) == AFTER_SEVEN_EDITS

    stranger.goto(page.url)
    expect(stranger.get_by_test_id("groups-listed")).to_have_text("No groups yet")
    import_file(stranger, "groups.json", saved)
    press(stranger, "Use these groups")
    expect(group_names(stranger)).to_have_text(["mean", MARKUP])
    assert json.loads(exported(stranger).read_bytes()) == json.loads(saved)


def test_suggested_groups_show_their_effect_and_a_bad_import_loses_nothing(page, server):
    page.goto(f"{server.url}/groups")
    page.get_by_role("button", name="Suggest").click()
    page.get_by_text("Correlation", exact=True).click()
    page.get_by_test_id("threshold-slider").press("End")
    expect(page.get_by_text("Correlation of 0.99 or more: 2 groups")).to_be_visible()
    expect(page.get_by_role("button", name="Accept all 2")).to_be_visible()
    page.get_by_text("Shared word", exact=True).click()
    press(page, "Accept all 10")
    expect(group_names(page)).to_have_count(10)
    expect(page.get_by_text("Before: accepted 10 suggested groups")).to_be_visible()
    wait_until_idle(page)
    page.get_by_test_id("nu-slider").fill("2")
    expect(page.locator(".live-label")).to_contain_text("at most 3 of 10 groups, 9 columns")
    expect(page.locator("[data-testid=group-row][data-selected=true]")).to_have_count(3)

    import_file(page, "genes.gmt", b"apoptosis\tna\tTP53\tBAX")
    expect(page.get_by_role("dialog")).to_contain_text(
        "The file has 'TP53', 'BAX'; the table has 'mean radius'"
    )
    page.get_by_role("dialog").get_by_label("Close").click()
    page.get_by_role("switch", name="Use groups").click()
    expect(page.locator(".live-label")).to_contain_text("at most 3 of 30 features")
    expect(group_names(page)).to_have_count(10)

    import_file(page, "more.gmt", b"size\tna\tmean radius\tMean Area")
    press(page, "Add to mine")
    expect(group_names(page)).to_have_count(11)
