import gzip
import io
import json
import random
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest

from spsvm_core.errors import InputError
from spsvm_core.groups import Group, GroupSet, import_groups, read_groups
from spsvm_core.groups.writing import to_gmt, to_json, to_list, to_table

HERE = Path(__file__).parent
GENES = ["TP53", "IL6", "CRP", "MARCH1", "SEPT2", "APOE", "TNF-α", "ALB"]
VERSION_1 = GroupSet(
    (Group("inflammation", ("IL6", "CRP"), note="Acute phase"), Group("lipids", ("APOE",), mark="keep")),
    always_keep=("ALB",),
    excluded=("TP53",),
    ungrouped="drop",
    weighting="size",
)


def members(group_set):
    return {group.name: list(group.members) for group in group_set.groups}


def test_every_version_is_read_and_the_last_is_what_is_written():
    assert read_groups(HERE / "groups_v1.json") == VERSION_1
    priced = VERSION_1.with_prices({"inflammation": 30, "SEPT2": 0.5})
    assert read_groups(HERE / "groups_v2.json") == priced
    assert json.loads(to_json(priced)) == json.loads((HERE / "groups_v2.json").read_bytes())


def test_gene_sets_as_people_save_them():
    result = import_groups(HERE / "pathways.gmt", GENES)
    assert members(result.group_set) == {
        "inflammation": ["IL6", "CRP", "TNF-α"],
        "lipids": ["APOE", "ALB"],
        "acute phase": ["CRP", "ALB"],
    }
    report = " ".join(result.notes)
    for fact in ("'il6' as 'IL6'", "no column: 'NOT_MEASURED'", "'lipids' 2 of 3", "share 2 columns"):
        assert fact in report


@pytest.mark.parametrize(
    "content",
    [
        b"column,group\nIL6,g\nCRP,g\nALB,h\n",
        b"Pathway;Gene symbol\r\ng;IL6\r\ng;CRP\r\nh;ALB\r\n",
        b"# my groups\nIL6\tg\nCRP\tg\n\nALB\th",
        b"g,IL6\ng,CRP\nh,ALB",
        b'"","gs_name","gene_symbol"\n1,g,IL6\n2,g,CRP\n3,h,ALB',
        "group\tcolumn\ng\tIL6\ng\tCRP\nh\tALB".encode("utf-16"),
        gzip.compress(b"g\t\tIL6\tCRP\nh\tabout h\tALB", mtime=0),
        b"g\tIL6\tCRP\nh\tALB",
        b'{"g": ["IL6"], "h": ["ALB"], "g": ["CRP"]}',
    ],
)
def test_the_form_is_told_by_content(content):
    assert members(read_groups(content, GENES)) == {"g": ["IL6", "CRP"], "h": ["ALB"]}


@pytest.mark.parametrize("text", ["IL6\nCRP\n", "gene\nIL6\nCRP", "IL6, CRP", "IL6\tCRP", '["IL6", "CRP"]'])
def test_a_plain_list_is_one_group_named_after_its_file(tmp_path, text):
    (tmp_path / "panel.txt").write_text(text)
    assert members(read_groups(tmp_path / "panel.txt", GENES)) == {"panel": ["IL6", "CRP"]}


@pytest.mark.parametrize(
    "content",
    [
        b"g\th\nna\tna\nIL6\tALB\nCRP\t\n",
        b"g\th\nthe first set\t\nIL6\tALB\nCRP\nZZZ\nYYY\nXXX",
        b"g,h\nIL6,ALB\nCRP,\n",
        b"lost;g;h\nZZZ;il6;ALB\n;CRP;\n",
    ],
)
def test_a_set_in_each_column(content):
    assert members(read_groups(content, GENES)) == {"g": ["IL6", "CRP"], "h": ["ALB"]}


@pytest.mark.parametrize(
    "sheets",
    [
        {"sets": [["g", "h"], ["IL6", "ALB"], ["CRP"]]},
        {"sets": [["gene", "pathway"], ["IL6", "g"], ["CRP", "g"], ["ALB", "h"]], "empty": []},
        {"g": [["gene"], ["IL6"], ["CRP"]], "h": [["ALB"]], "about": [["Made up for a test"]]},
    ],
)
def test_workbooks(sheets):
    book, buffer = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    assert members(read_groups(buffer.getvalue(), GENES)) == {"g": ["IL6", "CRP"], "h": ["ALB"]}


def test_a_gene_reaches_all_its_rows_unless_the_file_tells_them_apart():
    columns = ["IL6", "IL6 (2)", "IL6 (3)", "CRP"]
    assert members(read_groups(b"g\tna\til6\tCRP", columns)) == {"g": columns}
    assert members(read_groups(b"IL6,g\nIL6 (2),h", columns)) == {"g": ["IL6"], "h": ["IL6 (2)"]}
    own = GroupSet.from_mapping({"g": ["IL6"]})
    assert read_groups(to_json(own).encode(), columns) == own


def test_repeated_names_near_matches_and_lost_groups_are_reported():
    result = import_groups(b"g\tna\tIL6\ng\tna\tCRP\tAPOE4\nh\tna\tZZZ", GENES)
    assert members(result.group_set) == {"g": ["IL6", "CRP"]}
    assert result.matches.unknown == {"APOE4": ("APOE",), "ZZZ": ()}
    assert "same name were merged: 'g'" in " ".join(result.notes)
    assert "left out: 'h'" in " ".join(result.notes)


def test_a_name_that_fits_two_columns_by_case_is_not_guessed():
    result = import_groups(b"Age\nsex", ["age", "AGE", "sex"])
    assert result.matches.unknown == {"Age": ("AGE", "age")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"g\tna\t3569\t1401", "The file has '3569', '1401'; the table has 'TP53'"),
        (b'{"g": [0, 1]}', "never of positions"),
        (b'{"format": "spsvm-groups", "version": 99}', "version 99"),
        (b'{"format": "spsvm-groups", "version": 1, "exclude": []}', "unknown field 'exclude'"),
        (b'{"format": "spsvm-groups", "version": 1, "enabled": "no"}', "true or false"),
        (b'{"g": ["IL6"', "not valid JSON"),
        (b"a,b,c\nd,e,f", "no headings"),
        (b" \n", "empty"),
    ],
)
def test_unusable_files_are_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_groups(content, GENES)


@pytest.mark.parametrize("write", [to_json, to_table, to_gmt, to_list])
def test_awkward_names_come_back_whole(write):
    columns = ["=1+1", "'=quoted", "a, b", 'say "x"', "![x](y)", "-5", "NA", "é;è", "#3"]
    group_set = GroupSet.from_mapping({"@all, of it": columns[:5], "NA": columns[4:]})
    read = read_groups(write(group_set).encode(), columns)
    assert read.mentioned() == columns
    assert write is to_list or read == group_set


def test_a_spreadsheet_is_given_no_formula():
    assert to_table(GroupSet.from_mapping({"+g": ["=1+1"]})).splitlines()[1] == "'=1+1,'+g"


def test_any_damage_gives_groups_or_a_message():
    rng = random.Random(0)
    outcomes = []
    for _ in range(400):
        content = bytearray(rng.choice([to_json, to_table, to_gmt, to_list])(VERSION_1).encode())
        for _ in range(rng.randint(1, 4)):
            start = rng.randrange(len(content) + 1)
            content[start : start + rng.randint(0, 6)] = rng.choices(
                b'\t\n,;"{}[]:#1 \x00', k=rng.randint(0, 2)
            )
        with suppress(InputError):
            outcomes.append(read_groups(bytes(content), GENES))
    assert 0 < len(outcomes) < 400
    assert all(set(outcome.mentioned()) <= set(GENES) for outcome in outcomes)
