"""A table that is stored and restored, and new samples that are read like it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spsvm_core import InputError
from spsvm_core.reading import read_samples, read_table, storage, table_from_bytes, table_to_bytes
from spsvm_core.tables import Roles, feature_types, make_dataset

INPUTS = Path(__file__).parents[1] / "reading" / "inputs"
TRAINING = b"id,x,zone,grade,smoker,label\na,4,1.5,1.0,yes,p\nb,8,2,2+,no,q\nc,6,2,1.0,no,q\n"


@pytest.mark.parametrize(
    "source", [INPUTS / "markers.csv", INPUTS / "second_sheet.xlsx", b"1 1:0.1 7:2\n-1 2:1\n", b"a,b\nx,y\n"]
)
def test_a_table_is_restored_exactly(source):
    table = read_table(source)
    restored = table_from_bytes(table_to_bytes(table))
    pd.testing.assert_frame_equal(restored.frame, table.frame, check_exact=True)
    for part in (
        "fingerprint",
        "name",
        "columns",
        "notes",
        "hints",
        "lows",
        "options",
        "sheets",
        "origin",
        "formats",
    ):
        assert getattr(restored, part) == getattr(table, part)


def test_version_1_still_opens_and_fingerprints_stay_the_same():
    stored = table_from_bytes((INPUTS / "stored_version_1.parquet").read_bytes())
    assert stored.frame.equals(read_table(INPUTS / "markers.csv").frame)
    assert stored.fingerprint == "dd8873af93fff3374e332bfdac95b843b1ba11484017f635c224daead98df93f"


def test_version_2_keeps_what_is_no_feature_and_what_was_joined():
    stored = table_from_bytes((INPUTS / "stored_version_2.parquet").read_bytes())
    assert (stored.unused, stored.joined) == ({"kind": "describes the samples"}, ("age", "label"))
    assert make_dataset(stored, Roles(normalise="cpm")).normalised == ("a", "b")


def test_version_3_keeps_the_formats():
    stored = table_from_bytes((INPUTS / "stored_version_3.parquet").read_bytes())
    assert (stored.format("share").unit, stored.format("age").missing) == ("%", [-999])


def test_the_fingerprint_follows_the_content():
    changes = [(b"a,4", b"a,5"), (b"zone", b"area"), (b"yes,p", b"yes,q"), (b"2+", b"3+"), (b"", b"")]
    assert len({read_table(TRAINING.replace(*change)).fingerprint for change in changes}) == len(changes)
    assert (
        read_table(TRAINING.replace(b",", b";"), name="other").fingerprint == read_table(TRAINING).fingerprint
    )


def test_damaged_and_newer_tables_are_refused(monkeypatch):
    table = read_table(TRAINING)
    for data in (b"", table_to_bytes(table)[:-9], table.frame.to_parquet()):
        with pytest.raises(InputError, match="damaged"):
            table_from_bytes(data)
    with monkeypatch.context() as patch:
        patch.setattr(storage, "TABLE", replace(storage.TABLE, upgrades=(dict,) * 9))
        newer = table_to_bytes(table)
    with pytest.raises(InputError, match="newer SP-SVM"):
        table_from_bytes(newer)


def test_new_samples_take_the_types_of_training():
    table, roles = read_table(TRAINING), Roles(categories=("zone",))
    columns = make_dataset(table, roles).columns
    types, lows = feature_types(table, roles, columns), {"x": 2.0}
    expected = {"x": [2.0], "zone": ["1.5"], "grade": ["1.0"], "smoker": [1.0]}
    one_row = {
        "smoker": ["Yes"],
        "grade": ["1.0"],
        "extra": [9],
        "zone": ["1.50"],
        "x": ["<LOD"],
        "id": ["n"],
    }
    for source in (pd.DataFrame(one_row), pd.DataFrame(one_row).to_csv(index=False).encode()):
        samples = read_samples(source, types, lows)
        assert (samples.X.to_dict("list"), samples.ids.tolist()) == (expected, ["n"])
    assert read_samples(table, types).X.equals(make_dataset(table, roles).X)


def test_new_samples_in_other_forms():
    types = {"IL6": "number", "APOE": "number"}
    clean = read_table(INPUTS / "clean.csv").frame[list(types)]
    assert read_samples(INPUTS / "genes_in_rows.tsv", types).X.equals(clean)
    np.testing.assert_array_equal(read_samples(b"0 2:5\n", {"x2": "number", "x9": "number"}).X, [[5, 0]])
    with pytest.raises(InputError, match=r"lacks: 'APOE'.*'APOE4'"):
        read_samples(b"IL6,APOE4\n1,2\n", types)
    with pytest.raises(InputError, match="infinite values in 'APOE'"):
        read_samples(b"IL6,APOE\n1,inf\n", types)
