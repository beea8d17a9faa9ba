"""Seeded: generated tables come back whole through every form, and any bytes give a table or a message."""

import csv
import gzip
import io
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spsvm_core import InputError
from spsvm_core.reading import read_table
from spsvm_core.tables import Table, make_dataset

pytestmark = pytest.mark.filterwarnings("error")

INPUTS = Path(__file__).parent / "inputs"
NAMES = [
    "TNF-α",
    "body mass",
    "a,b",
    "c;d",
    'say "e"',
    "=SUM(A1)",
    "<b>f</b>",
    "![g](h)",
    "i|j",
    "NA",
    "5'UTR",
    "k",
]
LEVELS = ["red", "dark blue", "é", "l,m", "n;o", 'p"q', "None", "**r**", "s|t", "#u"]


def generated(chance):
    rows = chance.randint(8, 30)
    frame = {"sample": [f"S{i:03}" for i in range(rows)]}
    for number, name in enumerate(chance.sample(NAMES, chance.randint(3, 7))):
        if number < 2 or chance.random() < 0.6:
            scale, digits = 10 ** chance.randint(0, 6), chance.choice([0, 1, 2, 5])
            values = [round(chance.uniform(-1, 1) * scale, digits) + 0.0 for _ in range(rows)]
            values[0] = 0.25
        else:
            values = chance.choices(chance.sample(LEVELS, 3), k=rows)
        frame[name] = [
            None if row > 1 and chance.random() < 0.1 else value for row, value in enumerate(values)
        ]
    return pd.DataFrame(frame | {"label": ["case", "control"] * (rows // 2) + ["case"] * (rows % 2)})


def as_text(frame, chance):
    delimiter, style = chance.choice(",;\t| "), chance.choice(["plain", "comma", "grouped", "european"])
    marker = chance.choice(["?", "n/a", "NaN"] + [""] * (delimiter != " "))

    def spell(value):
        if pd.isna(value):
            return marker
        if isinstance(value, str):
            return value
        text = f"{value:,}" if style in ("grouped", "european") else str(value)
        return text.translate(str.maketrans(",.", ".,")) if style in ("comma", "european") else text

    rows = [list(frame.columns), *([spell(value) for value in row] for row in frame.itertuples(index=False))]
    if chance.random() < 0.3:
        rows = [list(column) for column in zip(*rows, strict=True)]
    if chance.random() < 0.3:
        rows.insert(chance.randrange(len(rows)), [])
    text, end = io.StringIO(), chance.choice(["\n", "\r\n", "\r"])
    text.write(chance.choice(["", "", f"# a comment, with a comma{end}", f"Export{end}{end}"]))
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting).writerows(rows)
    return text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))


def as_workbook(frame, chance):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        frame.to_excel(writer, index=False, startrow=chance.randint(0, 3), startcol=chance.randint(0, 2))
        for cell in (cell for row in writer.book.active for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    return buffer.getvalue()


def as_parquet(frame, chance):
    return frame.to_parquet()


def as_arff(frame, chance):
    def spell(value):
        return "?" if pd.isna(value) else repr(value)

    kinds = [
        f"@attribute {name!r} {'numeric' if kind == 'float64' else 'string'}"
        for name, kind in frame.dtypes.items()
    ]
    rows = [",".join(map(spell, row)) for row in frame.itertuples(index=False)]
    return "\n".join(["@relation r", *kinds, "@data", *rows]).encode()


@pytest.mark.parametrize(
    ("save", "times"), [(as_text, 80), (as_workbook, 10), (as_parquet, 10), (as_arff, 10)]
)
def test_generated_tables_come_back_whole(save, times):
    for seed in range(times):
        chance = random.Random(seed)
        frame = generated(chance)
        data = save(frame, chance)
        table = read_table(gzip.compress(data) if chance.random() < 0.2 else data)
        assert list(table.columns) == list(frame.columns), seed
        for name, values in frame.items():
            assert table.frame[name].astype(values.dtype).equals(values), (seed, name)


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 3, 20])):
        start = chance.randint(0, len(data) if chance.random() < 0.7 else min(len(data), 40))
        junk = chance.choice(
            [b"", b'"', b"\n", b",", b"\t", b"#", b"{", b":", b"<", b"1e999", chance.randbytes(3)]
        )
        data[start : start + chance.choice([0, 1, len(junk), 50, len(data)])] = junk
    return bytes(data)


def test_any_bytes_give_a_table_or_a_message(times=250):
    chance = random.Random(0)
    frame = generated(chance)
    originals = [path.read_bytes() for path in sorted(INPUTS.glob("[cegmnrst]*.*"))]
    originals += [save(frame, chance) for save in (as_text, as_parquet, as_arff)]
    originals += [gzip.compress(originals[0]), b"1 1:0.5 3:2\n-1 2:1\n" * 4]
    originals += [b"@relation r\n@attribute a real\n@attribute b {x,y}\n@data\n{0 1, 1 y}\n{0 2}\n"]
    pieces = [*'a1,;\t\n\n "#.-<', "1,234", "id", "label", "gene", "NA", "é"]
    outcomes = []
    for _ in range(times):
        if chance.random() < 0.4:
            data = "".join(chance.choices(pieces, k=chance.randint(0, 25))).encode()
        else:
            data = (
                damaged(chance.choice(originals), chance) if chance.random() < 0.95 else chance.randbytes(99)
            )
        try:
            table = read_table(data)
            assert isinstance(table, Table) and table.n_rows and len(set(table.columns)) == len(table.columns)
            outcomes.append(True)
            assert len(np.unique(make_dataset(table).y)) > 1
        except InputError as error:
            assert str(error).endswith((".", "?")), data
            outcomes.append(False)
        except Exception as error:
            error.add_note(repr(data[:300]))
            raise
    assert 0.1 < np.mean(outcomes) < 0.9
