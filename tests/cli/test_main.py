import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from spsvm_core.cli import fit
from spsvm_core.cli.main import main

STUDY = Path(__file__).parent.parent / "files" / "samples" / "study.csv"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("words", [["--version"], ["fit", str(STUDY), "--keep=2", "--json"]])
def test_a_full_disk_on_standard_output_is_one_line(words, monkeypatch, capsys):
    with Path("/dev/full").open("w") as full:  # closing it would fail, if the rest were still waiting
        monkeypatch.setattr(sys, "stdout", full)
        assert main(words) == 2
    said = capsys.readouterr().err
    assert said.count("\n") == 1 and "No space left" in said


def test_a_reader_that_has_left_is_no_fault(monkeypatch, capsys):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert main(["fit", str(STUDY), "--keep=2"]) == 0
    assert not capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="there the server is a child process")
def test_the_server_imports_nothing_from_the_users_folder(tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(os, "execve", lambda _, command, environment: started.append(command))
    assert main(["--no-browser"]) == 0
    (tmp_path / "statistics.py").write_text("raise SystemExit(7)")
    python = started[0][: started[0].index("-m")]
    assert subprocess.call([*python, "-c", "import statistics"], cwd=tmp_path) == 0


def test_windows_names_a_closed_pipe_in_its_own_way(monkeypatch, tmp_path, capsys):
    def write_to_closed_pipe(args):
        monkeypatch.setattr(sys, "platform", "win32")
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(fit, "execute", write_to_closed_pipe)
    with (tmp_path / "pipe").open("w") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert main(["fit", str(STUDY)]) == 0
    assert not capsys.readouterr().err


@pytest.mark.parametrize("name", ["", "*", "two names", "http://["])
def test_allow_host_takes_only_a_name(name, capsys):
    assert main(["--allow-host", name, "--port=0"]) == 2
    assert "not a host's name" in capsys.readouterr().err
