"""One simulated study of 48 samples, in the forms that people save it in, through `spsvm fit`."""

import json
from pathlib import Path

import pytest

from spsvm_core.cli.main import main
from spsvm_core.reading import read_table
from spsvm_core.tables import make_dataset

INPUTS = Path(__file__).parent / "inputs"


@pytest.fixture
def command(capsys, monkeypatch):
    monkeypatch.chdir(INPUTS)

    def run(*words):
        status = main(["fit", *map(str, words), "--keep", "2", "--json"])
        out, err = capsys.readouterr()
        return json.loads(out) if status == 0 else (status, err)

    return run


def noted(result, *words):
    return any(all(word in note for word in words) for note in result["notes"])


@pytest.mark.parametrize(
    ("arguments", "note"),
    [
        ("clean.csv", ("'sample' is the ID",)),
        ("semicolon_decimal_comma.csv", ("decimal",)),
        ("tabs_named.csv", ()),
        ("excel_unicode.txt", ("utf-16",)),
        ("r_write_table.txt", ("one field short",)),
        ("title_and_blanks.csv", ("Plasma panel export",)),
        ("second_sheet.xlsx", ("sheet 'Data'",)),
        ("genes_in_rows.tsv --labels labels_shuffled.csv", ("48 samples matched",)),
        ("label_spellings.csv", ("'Case'", "'case.'", "into 'case'")),
    ],
)
def test_reads_as_the_clean_file(command, arguments, note):
    result = command(*arguments.split(), "--label", "label")
    assert result["selected"] == ["APOE", "IL6"]
    assert (result["n_rows"], result["n_features"]) == (48, 8)
    assert result["classes"] == {"case": 24, "control": 24}
    assert noted(result, *note)

    file, *labels = arguments.split()[::2]
    clean, found = (
        make_dataset(read_table("clean.csv")),
        make_dataset(read_table(file, labels=next(iter(labels), None))),
    )
    assert found.X.equals(clean.X)
    assert (found.y.tolist(), found.ids.tolist()) == (clean.y.tolist(), clean.ids.tolist())


def test_no_header(command):
    result = command("no_header.data")
    assert (result["n_rows"], result["selected"]) == (48, ["column_2", "column_6"])


def test_repeated_names(command):
    result = command("repeated_names.csv", "--label", "label")
    assert result["n_features"] == 8
    assert noted(result, "'CRP' → 'CRP (2)'")
    assert (
        read_table("repeated_names.csv").frame["CRP.1"].tolist()
        == read_table("clean.csv").frame["ALB"].tolist()
    )


def test_markers(command):
    result = command("markers.csv", "--label", "label")
    assert (result["n_features"], result["selected"]) == (9, ["APOE", "IL6"])
    frame = read_table("markers.csv").frame.set_index("sample")
    assert frame.index[frame["CRP"].isna()].tolist() == ["S004", "S018"]
    assert set(frame["ALB"].nsmallest(2).index) == {"S006", "S030"}
    assert frame["region"].value_counts().sum() == 48
    assert frame["region"].cat.categories.tolist() == ["APAC", "EU", "NA"]


def test_leaky_column(command):
    assert noted(command("leaky_column.csv", "--label", "label"), "'outcome_code'", "label away")
    assert not noted(command("leaky_column.csv", "--ignore", "outcome_code"), "label away")


def test_pathways(command):
    result = command("clean.csv", "--label", "label", "--groups", "pathways.gmt")
    assert noted(result, "3 groups")
    assert noted(result, "'il6'", "'IL6'")
    assert noted(result, "matched no column")


def test_an_ambiguous_form_is_refused_with_the_flag_that_settles_it(command, tmp_path):
    path = tmp_path / "sales.tsv"
    path.write_text(
        "a\tb\tlabel\n" + "".join(f"{i + 1},234\t{i * 7 % 5}\t{'xy'[i % 2]}\n" for i in range(20))
    )
    status, message = command(path)
    assert status == 2
    assert "'1,234'" in message and "--decimal point" in message and "--decimal comma" in message
    assert noted(command(path, "--decimal", "point"), "'1,234' is 1234")

    path.write_text((INPUTS / "genes_in_rows.tsv").read_text("utf-8").removeprefix("gene"), "utf-8")
    assert "--samples-in rows" in command(path)[1]


def test_flags_for_roles_and_classes(command):
    result = command("markers.csv", "--label", "region", "--merge-class", "NA", "EU", "--positive", "APAC")
    assert list(result["classes"]) == ["EU", "APAC"]
    assert command("markers.csv", "--label", "region", "--drop-class", "EU")["classes"].keys() == {
        "APAC",
        "NA",
    }
    cut = command("clean.csv", "--label", "IL6", "--threshold", "11", "--ignore", "label")
    assert (list(cut["classes"]), cut["n_features"]) == (["IL6 < 11", "IL6 ≥ 11"], 7)
    assert "Did you mean 'label'" in command("clean.csv", "--label", "lable")[1]
    assert "two roles" in command("clean.csv", "--label", "label", "--ignore", "label")[1]
    assert "Check the path" in command("absent.csv")[1]
