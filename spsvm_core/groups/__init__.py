"""Named groups of columns: editing, suggesting, reading and writing."""

from spsvm_core.groups.group_set import Group, GroupSet
from spsvm_core.groups.layout import Layout, resolve, used_columns

__all__ = ["Group", "GroupSet", "Layout", "resolve", "used_columns"]
