import errno
import os

import pytest

from spsvm_core import InputError
from spsvm_core.files.files import file_stem, write_whole


def test_a_full_disk_leaves_every_file_as_it_was(tmp_path, monkeypatch):
    (tmp_path / "a").write_text("old")
    calls = []

    def fill_up(_):
        if calls:
            raise OSError(errno.ENOSPC, "No space left on device")
        calls.append(_)

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(InputError, match=r"b': No space left"):
        write_whole({tmp_path / "a": b"new", tmp_path / "b": b"new"})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_a_replaced_file_keeps_its_links_and_its_privacy(tmp_path):
    private, link = tmp_path / "private", tmp_path / "link"
    private.touch(0o600)
    link.symlink_to(private)
    write_whole({link: b"new"})
    assert (link.is_symlink(), private.read_text(), private.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_files_are_named_after_the_table():
    names = ["wdbc.csv.gz", "Breast cancer (Wdbc)", "../étude 1.2.xlsx", "???"]
    assert list(map(file_stem, names)) == ["wdbc", "Breast-cancer-Wdbc", "étude-1-2", "table"]
