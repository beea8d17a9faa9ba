"""What each column is for."""

from dataclasses import dataclass, replace

from spsvm_core.tables.table import Table
from spsvm_core.tables.wording import unknown


@dataclass(frozen=True)
class Roles:
    """What the user said about the columns. Whatever is None or not listed is guessed."""

    label: str | None = None
    id: str | None = None
    subject: str | None = None
    split: str | None = None
    ignored: tuple[str, ...] = ()


def complete_roles(table: Table, roles: Roles) -> Roles:
    for name in (roles.label, roles.id, roles.subject, roles.split, *roles.ignored):
        if name is not None and name not in table.columns:
            raise unknown("column", name, table.columns)
    texts = table.frame.loc[:, ~table.is_number]
    levels = {name: set(values.cat.categories) for name, values in texts.items() if name != roles.label}
    split = roles.split or next((name for name in levels if levels[name] <= {"train", "test"}), None)
    ids = roles.id or next((name for name in levels if len(levels[name]) == table.n_rows), None)
    rest = [name for name in table.frame.columns if name not in (split, ids)]
    return replace(
        roles, label=roles.label or ("label" if "label" in rest else rest[-1]), id=ids, split=split
    )
