"""A labels file and a test file together, and workbooks of labels."""

import io

import pandas as pd
import pytest

from spsvm_core.errors import InputError
from spsvm_core.reading import read_table
from spsvm_core.tables import Roles, make_dataset

TRAIN = pd.DataFrame(
    {
        "id": [f"P{i}" for i in range(20)],
        "a": [i * 1.5 % 7 for i in range(20)],
        "b": [i % 3 / 2 for i in range(20)],
    }
)
LABELS = TRAIN[["id"]].assign(status=["ill", "well"] * 10)
TEST = TRAIN.head(4).assign(id=list("WXYZ"))


@pytest.mark.parametrize("name", ["status", "truth"])
def test_test_rows_keep_their_own_labels(name):
    test = TEST.assign(**{name: ["well", "well", "ill", "well"]})
    dataset = make_dataset(read_table(TRAIN, labels=LABELS, test=test))
    assert [dataset.classes[k] for k in dataset.y[dataset.is_test]] == test[name].tolist()
    assert dataset.columns == ("a", "b") and not any("not in the labels" in note for note in dataset.notes)


def test_a_test_file_may_lack_only_ignored_columns():
    train, test = TRAIN.merge(LABELS), TEST.drop(columns="b").assign(status="ill")
    with pytest.raises(InputError, match="lacks the column 'b'"):
        read_table(train, test=test, ignore=["a"])
    table = read_table(train, test=test, ignore=["b"])
    assert not any("No test row" in text for text in make_dataset(table, Roles(ignored=("b",))).warnings)
    assert any("No test row has a value for 'b'" in text for text in make_dataset(table).warnings)


@pytest.mark.parametrize("shared_ids", [0, 3])
def test_the_sheet_whose_ids_match_is_taken_and_not_the_largest(shared_ids):
    ids = [*TRAIN.id[:shared_ids], *(f"Q{i}" for i in range(60 - shared_ids))]
    with pd.ExcelWriter(file := io.BytesIO()) as writer:
        pd.DataFrame({"id": ids, "status": ["x", "y"] * 30}).to_excel(writer, sheet_name="pilot", index=False)
        LABELS.to_excel(writer, sheet_name="2024", index=False)
    table = read_table(TRAIN, labels=file)
    assert (table.options.labels_sheet, table.frame.status.tolist()) == ("2024", LABELS.status.tolist())
