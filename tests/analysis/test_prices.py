import json
import runpy

import pandas as pd
import pytest

from spsvm_core import Analysis, BudgetClassifier, InputError, compare, load_project, run, save_project
from spsvm_core.cli.main import main
from spsvm_core.files.model import record_of
from spsvm_core.files.script import script_bytes
from spsvm_core.summary.methods_paragraph import methods_text
from tests.support.samples import sample

X, y = sample(90, 6, seed=3)
FRAME = pd.DataFrame(X.round(3), columns=list("abcdef")).assign(label=y)
PRICES = {"a": 100, "b": 12.5, "c": 5, "d": 5, "e": 0.5, "f": 37}
PRICED = Analysis(prices=PRICES, folds=3)


@pytest.mark.parametrize("settings", [{}, {"refine": True}, {"method": "svm-rfe"}])
def test_equal_prices_change_nothing(settings):
    counted = run(FRAME, Analysis(folds=3, **settings)).with_whole_path()
    paid = run(FRAME, Analysis(folds=3, prices=dict.fromkeys(PRICES, 0.7), **settings))
    assert paid.exploration.curve.error().tolist() == counted.exploration.curve.error().tolist()
    assert (paid.selected, paid.nu) == (counted.selected, pytest.approx(counted.nu))
    assert paid.price == pytest.approx(0.7 * len(paid.selected))


def test_no_fold_overspends_and_nu_is_the_share_of_the_total():
    path = run(FRAME, PRICED.replace(refine=True)).exploration
    for fits in path.folds:
        assert all(
            path.setup.price_of(f.selected) <= most for f, most in zip(fits, path.setup.grid, strict=True)
        )
    assert run(FRAME, PRICED.replace(nu=0.25)).to_dict()["spend"] == 40


def test_the_command_the_estimator_and_every_stored_form_agree(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("study.csv", index=False)
    pd.DataFrame({"name": list(PRICES), "price": list(PRICES.values())}).to_csv("prices.csv", index=False)
    assert main(["fit", "study.csv", "--prices", "prices.csv", "--spend", "20", "--refine", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["price"] == sum(map(PRICES.get, printed["selected"])) <= 20
    model = BudgetClassifier(prices=PRICES, spend=20).fit(FRAME.drop(columns="label"), y)
    assert (model.selected_, model.price_, model.spend_) == (printed["selected"], printed["price"], 20)

    result = run("study.csv", PRICED.replace(spend=20, refine=True))
    assert record_of(result).training["price"] == printed["price"]
    assert "spending at most 20 of 160" in methods_text(result)[0]
    save_project(result, "study.spsvm")
    assert load_project("study.spsvm").analysis.groups == PRICED.groups
    (tmp_path / "script.py").write_bytes(script_bytes(result))
    assert runpy.run_path("script.py")["result"].to_dict() == result.to_dict()


def test_methods_are_compared_at_one_amount():
    methods = ["f-test", "l2-svm", "nu-sp-svm"]
    table = compare(FRAME, PRICED.replace(spend=20), methods=methods).table
    assert table.over_budget.tolist() == (table.price > 20).tolist() == [False, False, False, False, True]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"prices": {"a": 1, "b": 2}}, "no price for 'c', 'd', 'e', 'f'"),
        ({"prices": PRICES | {"a": -1}}, "price of 'a' is '-1'"),
        ({"prices": PRICES | {"a": float("nan")}}, "price of 'a' is 'nan'"),
        ({"prices": PRICES | {"a": "dear"}}, "price of 'a' is 'dear'"),
        ({"prices": [1, 2]}, "must map each name"),
        ({"prices": dict.fromkeys(PRICES, 0)}, "Every price is 0"),
        ({"prices": PRICES, "spend": 0.2}, "buys nothing: the cheapest feature costs 0.5"),
        ({"prices": PRICES, "spend": -1}, "0 or more"),
        ({"prices": PRICES, "keep": 2}, "the budget is money"),
        ({"prices": PRICES, "spend": 9, "method": "l2-svm"}, "has no budget"),
        ({"spend": 9}, "needs prices"),
    ],
)
def test_bad_prices_get_their_reason(settings, message):
    with pytest.raises(InputError, match=message):
        run(FRAME, Analysis(**settings))


def test_a_count_is_never_taken_for_money():
    assert Analysis(keep=3, at_most=4).replace(prices=PRICES) == Analysis(prices=PRICES)
    assert Analysis(prices=PRICES, spend=30).replace(prices=None) == Analysis()
