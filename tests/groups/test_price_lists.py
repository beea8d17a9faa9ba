import io

import pandas as pd
import pytest

from spsvm_core.errors import InputError
from spsvm_core.groups import GroupSet, resolve
from spsvm_core.groups.editing import History
from spsvm_core.groups.editor import Editor
from spsvm_core.groups.prices import pasted_prices, price_table, read_prices, unpriced

COLUMNS = ["age", "mean radius", "IL6", "CRP", "=cost"]
GROUPS = GroupSet.from_mapping({"blood": ["IL6", "CRP"]})


@pytest.mark.parametrize(
    "text",
    [
        "name,price\nblood,1200.5\nmean radius,0\nage,",
        "Price (EUR);Note;Name\n1.200,50 €;dear;BLOOD\n0;;mean radius",
        "blood\t$1,200.50\r\nmean radius\t0",
        "blood 1200.5\nmean radius: 0",
        "test,cost\nblood, 1200.5\nmean radius, 0\nnot here, 3",
    ],
)
def test_lists_as_people_write_them(text):
    assert pasted_prices(text, GROUPS, COLUMNS).prices == {"blood": 1200.5, "mean radius": 0}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age,-3", "price of 'age' is '-3'"),
        ("age,cheap\nblood,3", "price of 'age' is 'cheap'"),
        ("age,NaN", "price of 'age' is 'NaN'"),
        ("age,<5", "price of 'age' is '<5'"),
        ("age,inf", "too large"),
        ("age\t1,200", "Write 1200 or 1.2"),
        ("age,1,200", "too many fields"),
        ("age,1\nAGE,2", "two prices"),
        ("agee,1", "No name in the price list"),
        ("name,price\n", "holds no prices"),
        ("", "holds no prices"),
    ],
)
def test_a_bad_list_gets_its_reason(text, message):
    with pytest.raises(InputError, match=message):
        pasted_prices(text, GROUPS, COLUMNS)


def test_the_written_list_and_a_workbook_read_back():
    prices = {"blood": 30, "=cost": 0.125, "age": 1.125}
    table = price_table(GROUPS.with_prices(prices), COLUMNS)
    assert "mean radius,\r\n" in table
    assert read_prices(table.encode(), GROUPS, COLUMNS).prices == prices
    pd.DataFrame({"name": ["blood"], "price": [2.5]}).to_excel(book := io.BytesIO(), index=False)
    assert read_prices(book.getvalue(), GROUPS, COLUMNS).prices == {"blood": 2.5}


def test_a_group_costs_its_own_price_or_else_its_columns():
    by_column = GROUPS.with_prices({"IL6": 0.1, "CRP": 0.2, "age": 0})
    assert resolve(by_column, COLUMNS).prices == {"age": 0, "blood": 0.3}
    assert unpriced(by_column, COLUMNS) == ([], ["mean radius", "=cost"])
    assert resolve(GROUPS.with_prices({"IL6": 1, "CRP": 2, "blood": 2.5}), COLUMNS).prices == {"blood": 2.5}
    assert unpriced(GROUPS.with_prices({"IL6": 1}), COLUMNS)[0] == ["blood"]


def test_prices_follow_edits_and_undo():
    editor = Editor(History(GROUPS))

    def ask(action, **arguments):
        editor.serve(
            [{"id": (name := str(len(editor.replies))), "action": action, "arguments": arguments}],
            COLUMNS,
            {},
        )
        return editor.replies[name], editor.history.present.price_list()

    assert ask("price", groups=["blood"], text="7,5")[0].text == "Priced 'blood' at 7.5."
    reply, prices = ask("price", members=["age"], text="-1")
    assert reply.refused and prices == {"blood": 7.5}
    ask("price", members=["age"], text="2")
    ask("create", name="asked", members=["age"])
    assert ask("merge", groups=["blood", "asked"], name="all")[1] == {"age": 2, "all": 9.5}
    assert ask("price", groups=["all"], text=" ")[1] == {"age": 2}
    assert ask("undo")[1] == {"age": 2, "all": 9.5}
