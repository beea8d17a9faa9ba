"""Spreadsheets as people keep them: merged cells, deep headers, totals, codes and measurements as text."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from odf import opendocument
from odf import table as ods
from odf.text import P

from spsvm_core import InputError
from spsvm_core.reading import read_table
from spsvm_core.tables import Roles, make_dataset
from tests.support.sheets import csv, xlsx

N = 40
RANDOM = np.random.default_rng(0)
BASE = pd.DataFrame(
    {
        "sample": [f"S{i:02}" for i in range(N)],
        "a": RANDOM.normal(40, 5, N).round(1),
        "b": RANDOM.normal(120, 20, N).round(1),
        "dose": RANDOM.normal(50, 9, N).round(1),
    }
)
ROWS = BASE.to_numpy().tolist()
STEPS = np.arange(N)


def dataset(label="dose", options=None, roles=None, **columns):
    table = read_table(csv(BASE.assign(**columns)), **options or {})
    return make_dataset(table, Roles(label=label, **roles or {}))


def test_merged_cells_fill_their_range_but_a_title_stays_one():
    rows = [["A study"], ["patient", "a", "b", "dose"], *ROWS]
    frame = read_table(xlsx(rows, ["A1:D1", *(f"A{row}:A{row + 3}" for row in range(3, N, 4))])).frame
    assert frame["patient"].tolist() == BASE["sample"][::4].repeat(4).tolist()


def test_merged_cells_and_percentages_in_ods():
    book, sheet, file = opendocument.OpenDocumentSpreadsheet(), ods.Table(name="t"), io.BytesIO()

    def word(text, **more):
        cell = ods.TableCell(valuetype="string", **more)
        cell.addElement(P(text=text))
        return cell

    firsts = [word("arm"), word("x", numberrowsspanned=2), ods.CoveredTableCell(), word("y")]
    shares = [ods.TableCell(valuetype="percentage", value=share) for share in (0.07, 0.5, 0.125)]
    for cells in zip(firsts, [word("share"), *shares], strict=True):
        sheet.addElement(row := ods.TableRow())
        for cell in cells:
            row.addElement(cell)
    book.spreadsheet.addElement(sheet)
    book.write(file)
    assert read_table(file).frame.to_dict("list") == {"arm": ["x", "x", "y"], "share": [7, 50, 12.5]}


def test_percentage_cells_are_read_as_they_are_shown():
    rows = [["share", "label"], [0.43, "x"], [">90%", "y"], [0.07, "x"], [0.125, "y"]]
    assert read_table(xlsx(rows, percents=["A2", "A4", "A5"])).frame["share"].tolist() == [43, 90, 7, 12.5]


WIDE = [[name, a, b, a + 1, b + 1, dose] for name, a, b, dose in ROWS]
JOINED = ("sample", "Before ALT", "Before AST", "After ALT", "After AST", "dose")


@pytest.mark.parametrize(
    ("head", "merges"),
    [
        (
            [["", "Before", "", "After", "", ""], ["sample", "ALT", "AST", "ALT", "AST", "dose"]],
            ["B1:C1", "D1:E1"],
        ),
        (
            [["sample", "Before", "", "After", "", "dose"], ["", "ALT", "AST", "ALT", "AST", ""]],
            ["A1:A2", "B1:C1", "D1:E1"],
        ),
        (
            [["sample", "Before", "Before", "After", "After", "dose"], ["", "ALT", "AST", "ALT", "AST", ""]],
            [],
        ),
    ],
)
def test_a_header_of_two_rows_gives_joined_names(head, merges):
    for data in (xlsx([*head, *WIDE], merges), csv([*head, *WIDE]), b"A title\n" + csv([*head, *WIDE])):
        table = read_table(data)
        assert (table.columns, table.n_rows) == (JOINED, N)


def test_a_heading_reaches_over_a_name_that_occurs_once():
    head = [["sample", "Before", "", "After", "dose"], ["", "ALT", "AST", "ALT", ""]]
    table = read_table(csv([*head, *([*row[:4], row[5]] for row in WIDE)]))
    assert table.columns == ("sample", "Before ALT", "Before AST", "After ALT", "dose")


def test_headers_with_years_or_three_rows():
    years = [["sample", "Sales", "", "Costs", "", "dose"], ["", 2023, 2024, 2023, 2024, ""]]
    assert read_table(csv([*years, *WIDE])).columns[1:4] == ("Sales 2023", "Sales 2024", "Costs 2023")
    three = [["sample", "L", *[""] * 3, "R", *[""] * 3], ["", *["am", "", "pm", ""] * 2], ["", *"xy" * 4]]
    table = read_table(csv([*three, *([*row[:5], *row[1:5]] for row in WIDE)]))
    assert (table.columns[1], table.columns[-1], table.n_rows) == ("L am x", "R pm y", N)


def test_the_second_header_row_of_a_survey_is_no_respondent():
    answers = [[900 + i, "yn"[i % 2], "ab"[i % 3 > 0], "ab"[i % 4 > 0]] for i in range(N)]
    grid = [["Respondent", "Back?", "Agree?", ""], ["", "Response", "Kind", "Quick"]]
    plain = [["Respondent", "Back?", "Kind?", "Quick?"], ["", *["Response"] * 3]]
    for head, names in ((grid, ("Agree? Kind", "Agree? Quick")), (plain, ("Kind?", "Quick?"))):
        table = read_table(csv([*head, *answers]))
        assert (table.columns, table.n_rows) == (("Respondent", "Back?", *names), N)


def summed(title, rows, how=np.sum):
    return [title, *how([row[1:] for row in rows], axis=0).round(2)]


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS, summed("Total", ROWS)],
        [*ROWS, summed("", ROWS)],
        [summed("Grand total", ROWS), *ROWS],
        [*ROWS, ["TOTAL:", "", 5, ""]],
        [*ROWS, ["Std. dev.", *BASE.std(numeric_only=True).round(2)]],
        [*ROWS, ["Median", *BASE.median(numeric_only=True)], ["Max", *BASE.max(numeric_only=True)]],
        [*ROWS, summed("Mean", ROWS, np.mean), summed("SD", ROWS, np.std), summed("Max", ROWS, np.max)],
        [
            *ROWS[:9],
            summed("North Total", ROWS[:9]),
            *ROWS[9:],
            summed("South Total", ROWS[9:]),
            summed("Summe", ROWS),
        ],
    ],
)
def test_totals_are_no_samples(rows):
    data = csv([list(BASE), *rows])
    table = read_table(data)
    assert table.frame.equals(read_table(csv(BASE)).frame)
    assert read_table(data, **table.undo[table.notes[-1]]).n_rows == len(rows)


def test_a_sample_is_no_total_for_its_name_alone():
    kinds = BASE.assign(sample=["Partial", "Subtotal", "Total knee", "Total"] * (N // 4))
    ends = (["Total Recall", "Max"], ["SC", "SD"])
    for frame in (kinds, *(BASE.assign(sample=[*BASE["sample"][:-2], *end]) for end in ends)):
        assert read_table(csv(frame)).n_rows == N


@pytest.mark.parametrize(
    ("true", "codes"),
    [
        (BASE["a"], [999]),
        (BASE["a"], [-9999, -8888, -8888]),
        (BASE["a"] - 40, [-200] * 3),
        (STEPS**2 + 1.0, [-200] * 3),
        (STEPS % 5 + 1.0, [-9] * 3),
        (BASE["b"], [999.9, 999.9]),
        (STEPS + 18.0, [-1] * 3),
    ],
)
def test_an_unmistakable_code_is_missing_until_that_is_undone(true, codes):
    frame = BASE.assign(dose=np.r_[codes, true[len(codes) :]])
    for source in (csv(frame), frame):
        table = read_table(source)
        assert table.frame["dose"].isna().tolist() == (len(codes) > STEPS).tolist()
        kept = [marker for options in table.undo.values() for marker in options["not_missing"]]
        assert read_table(source, not_missing=kept).frame["dose"].equals(frame["dose"])


@pytest.mark.parametrize(
    "values",
    [
        np.r_[999, STEPS[1:] * 20],
        np.r_[[-200] * 3, STEPS[3:] * 15 - 190],
        np.r_[[99] * 9, STEPS[9:] % 11 + 88],
        np.resize([19, 49, 199, 999], N),
        np.resize([-100, 0, 100, 200, 50], N),
        np.r_[[-9] * 3, STEPS[3:] - 10],
        STEPS % 10 - 1,
        np.resize([-1, 1], N),
    ],
)
def test_true_values_are_no_codes(values):
    assert read_table(csv(BASE.assign(x=values))).frame["x"].tolist() == values.tolist()


def test_marks_out_of_twenty_are_numbers_and_days_of_the_year_are_not():
    days = [f"{1 + i % 10}/{1 + i % 3}" for i in STEPS]
    frame = read_table(csv(BASE.assign(mark=[f"{i % 21}/20" for i in STEPS], day=days))).frame
    assert frame["mark (before /)"][:3].tolist() == [0, 1, 2] and "day (before /)" not in frame


def test_a_marker_can_belong_to_one_column():
    frame = BASE.assign(
        pain=np.resize([1, 99, 4, 7], N), spo2=np.resize([97, 99], N), site=np.resize([*"xyz"], N)
    )
    table = read_table(csv(frame), missing=["pain=99", "site=z", "pian=1"])
    assert table.frame.isna().sum()[["pain", "spo2", "site"]].tolist() == [10, 0, 13]
    assert table.notes[-1] == "'pian=1' names no column of this table."


def test_tagged_and_labelled_missing_values(tmp_path):
    assert dataset(x=[".a", ".b"] * 8 + [*STEPS[16:] / 4]).X["x"].isna().sum() == 16
    labels = {"pain": {0: "No pain", 98: "Don't know", 99: "Refused"}}
    frame = BASE.assign(pain=np.resize([0, 3, 98, 99], N))
    pyreadstat.write_sav(frame, tmp_path / "f", variable_value_labels=labels)
    table = read_table(tmp_path / "f")
    np.testing.assert_array_equal(table.frame["pain"][:4], [0, 3, np.nan, np.nan])
    assert read_table(tmp_path / "f", **table.undo[table.notes[0]]).frame["pain"].max() == 99


@pytest.mark.parametrize(
    ("write", "values"),
    [
        (
            lambda i: f"${i + 1}K" if i % 2 else f"${i + 1}.125M",
            np.where(STEPS % 2, STEPS + 1, 1000 * STEPS + 1125) * 1e3,
        ),
        (lambda i: f"{i}.5k" if i < 3 else 20 * i, np.where(STEPS < 3, 1000 * STEPS + 500, 20 * STEPS)),
        (lambda i: f"{i},5 Mio €", (STEPS + 0.5) * 1e6),
        (lambda i: f"{i} mL/min/1.73m2", STEPS),
        (lambda i: f"{i} mm Hg", STEPS),
        (lambda i: f"{i}.5 10^9/L", STEPS + 0.5),
        (lambda i: f"{i}y {i % 12}m", STEPS + STEPS % 12 / 12),
        (lambda i: f"{i}w{i % 7}d", STEPS + STEPS % 7 / 7),
        (lambda i: f"{50 + i}kg", 50 + STEPS),
        (lambda i: f"{i} year" + "s" * (i != 1), STEPS),
        (lambda i: "<4 mg/L" if i == 0 else f"{i + 4} mg/l", np.where(STEPS, STEPS + 4, 2)),
        (lambda i: f"6:{i:02}", 6 + STEPS / 60),
        (lambda i: f"1:{i:02}:30" if i % 2 else f"{i}:30", np.where(STEPS % 2, 60, 0) + STEPS + 0.5),
        (lambda i: f"2h {i}m" if i % 2 else f"{i} min", np.where(STEPS % 2, 120, 0) + STEPS),
        (lambda i: f"5'{i % 12}\"", 60 + STEPS % 12),
    ],
)
def test_a_measurement_written_as_text_is_a_number(write, values):
    np.testing.assert_allclose(dataset(x=list(map(write, range(N)))).X["x"], values)


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("x", lambda i: f"{i}.5 mg/{'dL' if i % 9 else 'L'}", "mixes the units 'mg/L', 'mg/dL'"),
        ("x", lambda i: f"{'$€'[i % 2]}{i}", "mixes the units '$', '€'"),
        ("x", lambda i: f"{i}.5 ± 0.2", "has other text with its numbers, as in '0.5 ± 0.2'"),
        ("start", lambda i: f"8:{i:02}", "dates or times"),
        ("x", lambda i: f"{i}{'ABC'[i % 3]}", "looks like an ID"),
    ],
)
def test_what_cannot_be_a_number_is_left_out_for_its_true_cause(name, write, cause):
    assert f"Left out '{name}' ({cause})." in dataset(**{name: list(map(write, range(N)))}).notes


def test_a_pair_gives_two_numbers_that_follow_its_role():
    pressures = [f"{110 + 2 * i}/{90 - i}" for i in range(N)]
    assert dataset(BP=pressures).X.iloc[1, 2:].to_dict() == {"BP (before /)": 112, "BP (after /)": 89}
    assert dataset(roles={"ignored": ("BP",)}, BP=pressures).columns == ("a", "b")


def test_spellings_merge_in_features_but_genotypes_do_not():
    columns = {"sex": np.resize(["Male", "male", "Male", "F"], N), "gene": np.resize(["AA", "Aa", "aa"], N)}
    assert dataset(**columns).X[list(columns)].nunique().tolist() == [2, 3]
    assert dataset(roles={"merge_spellings": False}, **columns).X["sex"].nunique() == 3


def test_a_score_is_an_amount_and_codes_are_classes():
    scores = np.r_[np.arange(5, 31), np.arange(12, 26)]
    assert dataset("MMSE", MMSE=scores).y.tolist() == scores.tolist()
    assert len(dataset("class", **{"class": np.resize(np.arange(13), N)}).classes) == 13


def test_ordered_answers_are_listed_in_order_and_can_be_cut_or_predicted_as_numbers():
    pain = np.resize(["severe", "none", "mild", "Mild"], N)
    assert dataset("pain", pain=pain).classes == ("none", "mild", "severe")
    assert dataset("pain", roles={"task": "regression"}, pain=pain).y[:4].tolist() == [2, 0, 1, 1]
    assert dataset("pain", roles={"threshold": 2}, pain=pain).y[:4].tolist() == [1, 0, 0, 0]
    with pytest.raises(InputError, match="regression needs numbers"):
        dataset("pain", roles={"task": "regression"}, pain=np.resize(["red", "none", "mild"], N))


def test_a_declared_order_gives_the_numbers(tmp_path):
    names = {1: "Awful", 3: "So-so", 5: "Lovely"}
    coded = BASE.assign(mood=np.resize([5, 1, 3], N))
    pyreadstat.write_sav(coded, tmp_path / "f", variable_value_labels={"mood": names})
    ordered = coded.assign(mood=pd.Categorical(coded["mood"].map(names), names.values(), ordered=True))
    for source, numbers in (
        (tmp_path / "f", [5, 1, 3]),
        (ordered, [3, 1, 2]),
        (ordered.to_parquet(), [3, 1, 2]),
    ):
        table = read_table(source)
        assert make_dataset(table, Roles(label="mood")).classes == tuple(names.values())
        assert make_dataset(table, Roles(label="mood", task="regression")).y[:3].tolist() == numbers
