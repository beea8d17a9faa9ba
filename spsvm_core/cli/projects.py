"""A project file in the place of a table or of settings."""

import argparse
from dataclasses import fields
from typing import Any

from spsvm_core.analysis.settings import Analysis
from spsvm_core.cli.reading import table_from_arguments
from spsvm_core.documents import SETTINGS, check_size, kind_of, kind_of_file, not_a_table, wrong_kind
from spsvm_core.errors import InputError
from spsvm_core.files.project import Project, is_project, is_project_file, load_project
from spsvm_core.reading import sources
from spsvm_core.tables import ReadOptions, Table
from spsvm_core.wording import quoted

_READING = ("labels", "test", *(field.name for field in fields(ReadOptions)))


def read_start(args: argparse.Namespace) -> tuple[Table, Analysis, dict[str, Any]]:
    """The table, the analysis and the pages' settings that FILE and --settings give, before other flags."""
    settings = None if args.settings is None else _settings(args.settings)
    if not is_project_file(args.file):
        if args.data is not None:
            raise InputError(f"--data goes with a project, and {quoted(args.file)} is not one. Leave it out.")
        return _table(args.file, args), settings or Analysis(), {}
    project = load_project(args.file)
    return _table_of(project, args), settings or project.analysis, project.pages


def _table(path: str, args: argparse.Namespace) -> Table:
    if (kind := kind_of_file(path)) is not None:
        raise not_a_table(kind)
    return table_from_arguments(path, args)


def _settings(path: str) -> Analysis:
    data = sources.fetch(path)[1]
    if is_project(data):
        return load_project(data).analysis
    if kind_of(data) not in (None, SETTINGS):
        raise wrong_kind(data, SETTINGS)
    check_size(data, SETTINGS)
    return Analysis.from_json(data)


def _table_of(project: Project, args: argparse.Namespace) -> Table:
    given = [name for name in _READING if getattr(args, name) is not None]
    if args.data is None:
        project.complete("Give the table with --data.")
        if given:
            raise InputError(f"A project's table is read already. Leave out --{given[0].replace('_', '-')}.")
        assert project.table is not None
        return project.table
    stored = {name: value for name, value in project.options.items() if name not in given}
    table = table_from_arguments(args.data, argparse.Namespace(**vars(args) | stored))
    try:
        project.with_table(table)
    except InputError as error:
        raise InputError(f"{error} To analyse another table alike, give the project as --settings.") from None
    return table
