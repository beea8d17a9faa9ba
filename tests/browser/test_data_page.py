from playwright.sync_api import expect

from tests.support.dashboard import wait_until_idle


def test_names_appear_literally(page, server):
    picture, tag, formula = "![x](/picture.png)", "<img src=x><b>y</b>", "=SUM(A1)"
    rows = "".join(f"{i % 2},{i * i},1,{['**a**', '<i>b</i>'][i % 2]}\n" for i in range(30))
    page.goto(f"{server.url}/data")
    main = page.get_by_test_id("stMain")
    content = f"{picture},{formula},{tag},[label](/z)\n{rows}".encode()
    wait_until_idle(page)
    page.locator("input[type=file]").set_input_files(
        {"name": "_*file*_.csv", "mimeType": "text/plain", "buffer": content}
    )
    for text in ("_*file*_.csv", picture, f"'{tag}' (the same", "'[label](/z)' as the label", "<i>b</i>"):
        expect(main).to_contain_text(text)
    expect(main.get_by_role("columnheader", name=formula, include_hidden=True)).to_be_attached()
    page.get_by_role("tab", name="Classes").click()
    expect(main).to_contain_text("'**a**': 15 rows")
    assert main.locator("img, b, em, a[href$='/z'], i:not([class])").count() == 0
