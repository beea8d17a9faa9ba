import json
from pathlib import Path

import pytest

from spsvm_core import InputError
from spsvm_core.cli.main import main
from spsvm_core.documents import GROUPS, MODEL, PROJECT, SETTINGS, Format

THIRD = Format(
    "example",
    "example file",
    upgrades=(lambda old: {"sizes": [old["size"]]}, lambda old: old | {"unit": "cm"}),
)


@pytest.mark.parametrize(
    "stored",
    [{"version": 1, "size": 4}, {"version": 2, "sizes": [4]}, THIRD.header | {"sizes": [4], "unit": "cm"}],
)
def test_every_earlier_version_goes_through_the_upgrades_that_it_lacks(stored):
    assert THIRD.upgraded(stored) == {"sizes": [4], "unit": "cm"}


@pytest.mark.parametrize(
    ("version", "said"), [(4, "newer"), (0, "damaged"), ("1", "damaged"), (None, "damaged")]
)
def test_an_unknown_version_is_refused(version, said):
    with pytest.raises(InputError, match=said):
        THIRD.upgraded({"version": version})


@pytest.mark.parametrize("kind", [MODEL, SETTINGS, GROUPS, PROJECT], ids=lambda kind: kind.noun)
@pytest.mark.parametrize("entry", [b"{},", b"[],", b"1,1,1,1,1,"])
def test_a_huge_junk_file_is_refused_in_a_line_unparsed(kind, entry, tmp_path, monkeypatch, capsys):
    junk, table = tmp_path / "junk.spsvm", Path(__file__).parent / "files" / "samples" / "study.csv"
    commands = {
        MODEL: ["predict", junk, table],
        SETTINGS: ["fit", table, "--settings", junk],
        GROUPS: ["fit", table, "--groups", junk],
        PROJECT: ["fit", junk],
    }
    parse = json.loads
    monkeypatch.setattr(
        json, "loads", lambda text, **how: parse(text, **how) if len(text) < 1e6 else pytest.fail("parsed")
    )
    entries = b"[" + entry * 2_100_000 + b"1]"
    for content in (entries, b'{"format": "%s", "version": 1, "a": %s}' % (kind.name.encode(), entries)):
        junk.write_bytes(content)
        assert main([*map(str, commands[kind])]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert kind.noun in line and len(line) < 200
