"""Named groups of columns: editing, suggesting, reading and writing."""

from spsvm_core.groups.group_set import Group, GroupSet
from spsvm_core.groups.layout import Layout, resolve, used_columns
from spsvm_core.groups.reading import import_groups, read_groups

__all__ = ["Group", "GroupSet", "Layout", "import_groups", "read_groups", "resolve", "used_columns"]
