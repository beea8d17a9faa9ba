from pathlib import Path

from playwright.sync_api import expect

from tests.support.dashboard import go_to, wait_until_idle

INPUTS = Path(__file__).parents[1] / "reading" / "inputs"


def give(page, name, data=None, box="Drop your table"):
    wait_until_idle(page)
    content = (INPUTS / name).read_bytes() if data is None else data.encode()
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.get_by_test_id("stFileUploader").filter(has_text=box).locator("input").set_input_files(file)


def choose(page, label, option):
    wait_until_idle(page)
    page.get_by_test_id("stSelectbox").filter(has_text=label).get_by_role("combobox").click()
    page.get_by_role("option", name=option, exact=True).click()


def test_uploads_that_fail_ask_or_wait_leave_the_work_as_it_was(page, server):
    page.goto(f"{server.url}/data")
    main, heading = page.get_by_test_id("stMain"), page.locator(".data-heading")
    give(page, "leaky_column.csv")
    expect(heading).to_contain_text("48 samples × 9 features")
    page.get_by_role("button", name="Ignore it").click()
    expect(heading).to_contain_text("48 samples × 8 features")

    give(page, "ragged.csv", "a,b,label\n1,2,x\n3,y\n5,6,x\n")
    expect(main).to_contain_text("Line 3 has 2 fields")
    expect(heading).to_have_text("leaky_column.csv48 samples × 8 features")

    give(page, "sales.tsv", "a\tlabel\n" + "".join(f"{i + 1},234\t{'xy'[i % 3 > 0]}\n" for i in range(20)))
    expect(main).to_contain_text("Is '1,234' in the column 'a' 1.234 or 1234?")
    expect(heading).to_contain_text("leaky_column.csv")
    page.get_by_role("button", name="It is 1234").click()
    expect(main).to_contain_text("'1,234' is 1234")

    give(page, "genes_in_rows.tsv")
    expect(main).to_contain_text("is not in use yet")
    give(page, "others.csv", "id,status\nA,x\nB,y\n", box="Labels in another file")
    expect(main).to_contain_text("'others.csv' could not be used as the labels file")
    expect(page.get_by_role("textbox", name="Join by the column")).to_be_visible()
    give(page, "labels_shuffled.csv", box="Labels in another file")
    expect(heading).to_have_text("genes_in_rows.tsv48 samples × 8 features")

    page.get_by_role("tab", name="Columns").click()
    page.get_by_role("textbox", name="Find columns").fill("T*")
    page.keyboard.press("Enter")
    expect(main).to_contain_text("the 2 columns found")
    choose(page, "Set role", "ignored")
    expect(heading).to_contain_text("× 6 features")
    go_to(page, "Groups")
    go_to(page, "Data")
    expect(heading).to_contain_text("× 6 features")


def test_names_appear_literally(page, server):
    picture, tag, formula = "![x](/picture.png)", "<img src=x><b>y</b>", "=SUM(A1)"
    rows = "".join(f"{i % 2},{i * i},1,{['**a**', '<i>b</i>'][i % 2]}\n" for i in range(30))
    page.goto(f"{server.url}/data")
    main = page.get_by_test_id("stMain")
    give(page, "_*file*_.csv", f"{picture},{formula},{tag},[label](/z)\n{rows}")
    for text in ("_*file*_.csv", picture, f"'{tag}' (the same", "'[label](/z)' as the label", "<i>b</i>"):
        expect(main).to_contain_text(text)
    expect(main.get_by_role("columnheader", name=formula, include_hidden=True)).to_be_attached()
    page.get_by_role("tab", name="Classes").click()
    expect(main).to_contain_text("'**a**': 15 rows")
    assert main.locator("img, b, em, a[href$='/z'], i:not([class])").count() == 0
