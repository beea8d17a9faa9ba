import io
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from spsvm_core import Analysis, InputError, load_model, run
from spsvm_core.cli.main import main
from spsvm_core.files.model import model_bytes
from spsvm_core.files.workbook import calculator, workbook_bytes
from spsvm_core.files.workbook.points import points_card
from spsvm_core.tables import Table
from tests.support.samples import bent, noise

N_NEW = 30
MOVED_HORIZON = 13.5
PASTED = "43%"  # as a spreadsheet holds it: a fraction, in a percent format
FORMULA = "=1+1"
LEVELS = ["a*", "A*", "ab", "007", "{=2+2}", "a b", "a  b"]


def applicants(n, seed, n_classes=2):
    """Simulated, with a U shape, a skew, a telling blank, yes and no, codes and awkward names."""
    rng = np.random.default_rng(seed)
    age, dose, level = rng.normal(size=n), rng.normal(size=n), rng.integers(len(LEVELS), size=n)
    skipped, owner, code = rng.random(n) < 0.3, rng.random(n) < 0.5, rng.integers(3, size=n)
    risk = (
        1.5 * age**2 + dose + level % 2 + 1.5 * skipped - owner + 2 * (code == 0) + 0.5 * rng.normal(size=n)
    )
    return pd.DataFrame(
        {
            "age": (50 + 10 * age).round(),
            FORMULA: np.exp(dose).round(3),
            "income": np.where(skipped, np.nan, rng.normal(size=n).round(2)),
            "region": np.where(rng.random(n) < 0.1, None, np.array(LEVELS)[level]),
            "owner": np.where(owner, "yes", "no"),
            "code": code,
            "label": np.array(["=low", "mid", "top"])[pd.qcut(risk, n_classes, labels=False)]
            if n_classes
            else risk + 9,
        }
    )


def new_rows():
    frame = applicants(N_NEW, 1).drop(columns="label").astype(object)
    frame.loc[0, ["region", "code"]] = "unseen", 9
    frame.loc[1, ["age", FORMULA, "region", "owner", "code"]] = None
    frame.loc[2, ["age", FORMULA]] = 400, 0
    frame.loc[3, ["age", "region", "owner"]] = "NA", "?", "YES"
    frame.loc[4] = None
    return frame


def survey():
    """Simulated, with percent signs, a code for no answer, ordered answers and a category."""
    rng = np.random.default_rng(0)
    share, age, sex = rng.integers(5, 95, 200), rng.integers(20, 80, 200), rng.choice(["Female", "Male"], 200)
    amount = share + age + 30 * (sex == "Male") + rng.normal(size=200)
    frame = pd.DataFrame({"share": [f"{own}%" for own in share], "age": age, "sex": sex, "label": amount})
    return frame.assign(age=frame.age.mask(frame.index < 9, 999)).to_csv(index=False).encode()


BASE = Analysis(label="label", merge_spellings=False, keep=6, folds=2, log=(FORMULA,), categories=("code",))
CASES = {
    "refined": (2, BASE.replace(refine=True, miss_costs={"mid": 3})),
    "by hand": (2, BASE.replace(effects="curved", score_threshold=0.4, encoding="binary", scaling="robust")),
    "classes": (3, BASE.replace(refine=True, miss_costs={"top": 4})),
    "number": (0, BASE.replace(refine=True)),
    "logged number": (0, BASE.replace(refine=True, log_label=True)),
    "products": (2, BASE.replace(refine=True, degree=2)),
}


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """For each case: its result, the new rows, and its workbook with them typed in and recalculated."""
    folder, rows = tmp_path_factory.mktemp("workbooks"), new_rows()
    cases = {name: (run(applicants(400, 0, k), analysis), rows) for name, (k, analysis) in CASES.items()}
    X = sparse.random(80, 4, density=0.6, random_state=0, format="csr") * 9
    counts = Table.from_sparse(X, (X[:, [0]].toarray()[:, 0] > 2).astype(int))
    cases["sparse"] = (
        run(counts, Analysis(keep=2, folds=2, log="all")),
        pd.DataFrame(X[:N_NEW].toarray(), columns=counts.matrix_columns),
    )
    for label in ("amount", "kind"):
        frame, typed = (
            bent(n, seed)[["year", "marker", "dose", "site", label]] for n, seed in ((500, 0), (N_NEW, 1))
        )
        typed.loc[:1, ["year", "dose", "site"]] = [1900, 9, "elsewhere"], [2100, np.nan, None]
        cases[f"paired {label}"] = (
            run(frame, Analysis(label=label, keep=4, folds=2)),
            typed.drop(columns=label),
        )
    cohort = applicants(400, 0, 0).rename(columns={"label": "months"}).assign(died=np.arange(400) % 4 > 0)
    cases["survival"] = run(cohort, BASE.replace(label="months", event="died")), rows
    answers = {
        "share": ["80%", "80", 80, "12.5 %", PASTED],
        "age": [999, 50, 50, 50, 50],
        "sex": ["female", "MALE.", " Male", "x", None],
    }
    cases["as people type"] = (
        run(survey(), Analysis(label="label", keep=3, folds=2)),
        pd.concat([pd.DataFrame(answers)] * (N_NEW // 5)),
    )
    for name, (result, typed) in cases.items():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(calculator, "MOST_ROWS", N_NEW + 2)
            book = openpyxl.load_workbook(io.BytesIO(workbook_bytes(result)))  # which keeps no computed value
        sheet, first = book["Calculator"], calculator.HEADER_ROW + 2
        if name == "survival":
            sheet["B4"] = MOVED_HORIZON
        for head in sheet[first - 1]:
            values = range(N_NEW) if head.value == "ID" else typed.get(head.value, ())
            for row, value in enumerate(values, first):
                cell = sheet.cell(row, head.column, None if pd.isna(value) else value)
                if value == PASTED:
                    cell.value, cell.number_format = 0.43, "0%"
            if head.value == "age":
                sheet.cell(first + N_NEW, head.column, "forty")
        book.save(folder / f"{name}.xlsx")
    command = [
        "soffice",
        f"-env:UserInstallation={(folder / 'profile').as_uri()}",
        "--headless",
        "--convert-to",
        "xlsx",
    ]
    subprocess.run(
        [*command, "--outdir", folder / "out", *folder.glob("*.xlsx")], check=True, capture_output=True
    )
    return {
        name: (*case, openpyxl.load_workbook(folder / "out" / f"{name}.xlsx", data_only=True))
        for name, case in cases.items()
    }


def computed(book):
    header, *rows = book["Calculator"].iter_rows(min_row=calculator.HEADER_ROW + 1, values_only=True)
    return pd.DataFrame(rows, columns=header)


@pytest.mark.xdist_group("workbook")
@pytest.mark.parametrize("name", [*CASES, "sparse", "paired amount", "paired kind", "as people type"])
def test_recalculated_it_gives_the_models_predictions(recalculated, name):
    result, typed, book = recalculated[name]
    assert result.model.pairs or not name.startswith("paired")
    text = typed.assign(ID=range(N_NEW)).to_csv(index=False).encode()
    expected, found = load_model(model_bytes(result)).predict_table(text).frame, computed(book)[:N_NEW]
    assert found.prediction.tolist() == pytest.approx(expected.prediction.tolist())
    numbers = [column for column in expected if column.startswith(("score", "probability", "lower", "upper"))]
    np.testing.assert_allclose(found[numbers].astype(float), expected[numbers], atol=1e-9)
    assert (found.check.fillna("") != "").tolist() == (expected.warning != "").tolist()


@pytest.mark.xdist_group("workbook")
def test_the_risk_follows_the_horizon_that_is_typed(recalculated):
    result, typed, book = recalculated["survival"]
    expected = result.predict_table(typed.assign(ID=range(N_NEW)).to_csv(index=False).encode(), MOVED_HORIZON)
    assert computed(book).probability[:N_NEW].tolist() == pytest.approx(expected.probability.tolist())
    assert result.rule.horizon != MOVED_HORIZON


@pytest.mark.xdist_group("workbook")
def test_text_among_numbers_is_not_scored_and_names_stay_text(recalculated):
    result, _, book = recalculated["refined"]
    assert result.predictor.curves and result.exploration.setup.preprocessor.blanks_
    wrong, empty = (computed(book).iloc[N_NEW + i] for i in (0, 1))
    assert (
        wrong.check == "Not a number: age"
        and pd.isna([wrong.prediction, empty.prediction, empty.check]).all()
    )
    for sheet in ("Model", "Points card"):
        assert {FORMULA if sheet != "Model" else "=low", "{=2+2}", "007"} <= {
            c for row in book[sheet].values for c in row
        }


@pytest.mark.xdist_group("workbook")
def test_adding_up_the_card_by_hand_gives_the_error_that_it_states(recalculated):
    result, _, book = recalculated["by hand"]
    frame, card = applicants(400, 0), pd.DataFrame(book["Points card"].iter_rows(min_row=6, values_only=True))
    totals = np.zeros(400, int)
    for name, lines in card.dropna(subset=1).groupby(card[0].ffill()):
        values = frame[name].map({"yes": 1, "no": 0}) if name == "owner" else frame[name]
        for line, points in zip(lines[1], lines[2], strict=True):
            assert points == int(points)
            totals[applies(line, values)] += int(points)
    least_positive = min(int(span.split()[0]) for span in card[4][card[6] == "mid"])
    error = ((totals >= least_positive) != (frame.label == "mid")).mean()
    assert f"the error is {error:.1%} by points" in book["Points card"]["A3"].value
    assert error < result.assessment.cross_validated.error().value + 0.03
    assert card[5].dropna().is_monotonic_increasing
    assert "multiplies" in recalculated["products"][2]["Points card"]["A2"].value


def applies(line, values):
    match line.split():
        case ["(blank)"]:
            return values.isna()
        case ["under", high]:
            return values < float(high)
        case [low, "to", "under", high]:
            return (values >= float(low)) & (values < float(high))
        case [low, "or", "more"]:
            return values >= float(low)
    return values.astype(str) == line.removesuffix(" (no)").removesuffix(" (yes)")


def test_no_formula_is_longer_than_excel_allows(monkeypatch):
    monkeypatch.setattr(calculator, "MOST_ROWS", 1)
    frame = noise(0, 40, 55)
    result = run(frame, Analysis(label="label", degree=2, method="l2-svm", at=1.0, folds=2))
    sheet = openpyxl.load_workbook(io.BytesIO(workbook_bytes(result)))["Calculator"]
    assert len(result.model.columns) > 1500
    assert max(len(str(cell)) for row in sheet.values for cell in row) < 8192


def test_the_cards_ranges_end_where_the_effect_changes():
    rng = np.random.default_rng(0)
    days = rng.choice(
        [1, 3, 7, 14, 28, 56, 90, 180, 365], 600, p=np.array([1, 13, 12, 6, 42, 9, 12, 3, 2]) / 100
    )
    frame = pd.DataFrame({"days": days, "strength": 9 * np.log(days.clip(max=90)) + rng.normal(size=600)})
    model = load_model(model_bytes(run(frame, Analysis(label="strength", keep=1, folds=2))))
    (item,) = points_card(model, frame).items
    assert len({item.rows[days == age][0] for age in (3, 7, 14, 28, 56)}) == 5


@pytest.mark.xdist_group("workbook")
def test_the_card_has_a_table_for_each_pair_and_comes_close_to_the_model(recalculated):
    result, _, book = recalculated["paired amount"]
    names = {result.raw_model.pair_name(pair) for pair in result.model.pairs}
    assert names <= {cell.value for cell in book["Points card"]["A"]}
    frame, model = bent(500, 0), load_model(model_bytes(result))
    card = points_card(model, frame)
    assert np.corrcoef(card.totals()[:, 0], model.predict(frame))[0, 1] > 0.9
    assert "too large for a card" in recalculated["paired kind"][2]["Points card"]["A2"].value


def test_the_command_writes_it_and_a_kernel_gets_a_reason(tmp_path):
    frame = applicants(60, 0)
    frame.to_csv(tmp_path / "table.csv", index=False)
    assert (
        main(["fit", str(tmp_path / "table.csv"), "--keep", "1", "--workbook", str(tmp_path / "model.xlsx")])
        == 0
    )
    assert openpyxl.load_workbook(tmp_path / "model.xlsx", read_only=True).sheetnames == [
        "Calculator",
        "Points card",
        "Model",
    ]
    ticked = frame[["label"]].assign(owns=np.resize(["☑car", "☑car ☑house", "☑house"], 60))
    with pytest.raises(InputError, match="tick-box"):
        workbook_bytes(run(ticked, Analysis(label="label", keep=1, folds=2, refine=True)))
    with pytest.raises(InputError, match="kernel"):
        workbook_bytes(run(frame, Analysis(method="rmm", kernel="rbf", at=0.01, folds=2)))
