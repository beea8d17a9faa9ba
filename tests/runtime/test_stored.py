import gzip
import json
import pickle
import sys

import numpy as np
import pytest

from pages.parts.workspace.session import starting_workspace
from spsvm_core.runtime import stored as stored_module
from spsvm_core.runtime.stored import StoredItems, code_digest


def assert_same(one, other):
    assert type(one) is type(other)
    if isinstance(one, np.ndarray):
        np.testing.assert_array_equal(one, other, strict=True)
    elif isinstance(one, list | tuple):
        for pair in zip(one, other, strict=True):
            assert_same(*pair)
    elif isinstance(one, dict):
        assert_same(list(one.items()), list(other.items()))
    elif hasattr(one, "__dict__"):
        for name in one.__dataclass_fields__:
            assert_same(getattr(one, name), getattr(other, name))
    else:
        assert pickle.dumps(one) == pickle.dumps(other)


def test_the_landing_example_s_items_come_back_exactly(tmp_path):
    plan = starting_workspace().planner().exploration()
    items = [list(task()) for task in plan.tasks[:2]]
    StoredItems(tmp_path).save(plan.key, items)
    assert_same(StoredItems(tmp_path).load(plan.key), items)
    assert StoredItems(tmp_path).load("another plan") is None


def test_a_change_of_source_or_of_a_library_changes_the_digest(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    (source := tmp_path / "solver.py").write_text("C = 1")
    (library := tmp_path / "daqp-1.0.dist-info").mkdir()
    digests = [code_digest(tmp_path), code_digest(tmp_path)]
    source.write_text("C = 2")
    digests.append(code_digest(tmp_path))
    library.rename(tmp_path / "daqp-1.1.dist-info")
    assert digests[0] == digests[1] and len({*digests, code_digest(tmp_path)}) == 3


def test_what_other_code_stored_is_neither_read_nor_kept(tmp_path, monkeypatch):
    started_before = StoredItems(tmp_path)
    started_before.save("key", [[1]])
    monkeypatch.setattr(stored_module, "code_digest", lambda: "changed")
    assert StoredItems(tmp_path).load("key") is None
    StoredItems(tmp_path).save("key", [[2]])
    started_before.save("key", [[3]])
    assert len(list(tmp_path.iterdir())) == 1 and StoredItems(tmp_path).load("key") == [[2]]


def packed(item):
    return gzip.compress(json.dumps({"key": "key", "items": [[item]]}).encode())


@pytest.mark.parametrize(
    "content",
    [
        b"",
        packed(1)[:-9],
        gzip.compress(b"[]"),
        packed({"record": ["builtins", "print", []]}),
        packed({"record": ["spsvm_core.analysis.exploration", "partial", []]}),
        packed({"array": ["O", [1], "AAAAAAAAAAA="]}),
    ],
    ids=["empty", "cut short", "other JSON", "a function", "a foreign class", "pointers"],
)
def test_a_damaged_or_foreign_file_is_passed_over(tmp_path, content):
    stored = StoredItems(tmp_path)
    stored.save("key", [[1]])
    next(tmp_path.iterdir()).write_bytes(content)
    assert stored.load("key") is None


def test_a_folder_that_cannot_be_made_costs_only_the_cache(tmp_path):
    (tmp_path / "file").touch()
    stored = StoredItems(tmp_path / "file" / "cache")
    stored.save("key", [[1]])
    assert not stored.may_hold_any() and stored.load("key") is None
