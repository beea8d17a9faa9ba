import json
import re
import shlex
from pathlib import Path

import pytest

import spsvm_core
from spsvm_core import Analysis
from spsvm_core.cli.main import COMMANDS, main
from spsvm_core.files.model_record import ModelRecord
from spsvm_core.files.project import ProjectRecord, TableRecord
from spsvm_core.files.tables import TABLES
from spsvm_core.selection.registry import METHODS

DOCS = Path(__file__).parent.parent / "docs"


def text_of(page):
    return (DOCS / page).read_text(encoding="utf-8")


def undocumented(names, page):
    """Those that open no code span on the page."""
    return sorted(set(names) - set(re.findall(r"`([\w.-]+)", text_of(page))))


@pytest.mark.parametrize("page", ["reference.md", "guide.md", "formats.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks, names = re.findall(r"^```(\w*)\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE), {}
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page, "exec"), names)
        elif language == "json":
            assert Analysis.from_json(code) != Analysis()
        else:
            for command, *words in map(shlex.split, code.splitlines()):
                assert (command, main(words)) == ("spsvm", 0)


def test_the_reference_has_every_public_name_method_and_flag(capsys):
    for command in ([], *([name] for name in COMMANDS)):
        with pytest.raises(SystemExit):
            main([*command, "--help"])
    headings = re.findall(r"^  (-.*?)(?:  |$)", capsys.readouterr().out, re.MULTILINE)
    flags = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(headings)))
    assert undocumented([*spsvm_core.__all__, *METHODS, *flags], "reference.md") == []
    assert set(re.findall(r"`(--[\w-]+)", text_of("reference.md"))) <= flags
    assert re.findall(r"^### spsvm (\w+)", text_of("reference.md"), re.MULTILINE) == list(COMMANDS)


def test_the_reference_has_every_setting():
    settings = json.loads(Analysis().to_json())
    names = [*settings, *(name for part in settings.values() if isinstance(part, dict) for name in part)]
    assert undocumented(set(names) - {"format", "version"}, "reference.md") == []


def test_the_formats_page_has_every_stored_field():
    names = [*ModelRecord.model_fields, *ProjectRecord.model_fields, *TableRecord.model_fields]
    assert undocumented([*names, *(f"{name}.csv" for name in TABLES)], "formats.md") == []


@pytest.mark.parametrize("page", ["../README.md", *sorted(path.name for path in DOCS.glob("*.md"))])
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = (DOCS / page).parent / file if file else DOCS / page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]
