"""Which models have been tried on the test rows. Each look spends some of their worth, so it is counted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import sha1
from typing import Self

from pages.parts.workspace.state import PageState, Workspace
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.settings import Analysis, Checks, Search


@dataclass
class Looks(PageState):
    project_key = "looks"

    models: tuple[str, ...] = ()  # a digest of each

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        """With the looks of all other work on the table, since test rows once seen stay seen."""
        looks, table = super().of(workspace), workspace.table

        def earlier() -> list[str]:
            saved = workspace.store.of_table(table) if workspace.store else []
            pages = [
                workspace.project_pages,
                *(one.pages for one in saved if one.checksum == table.fingerprint),
            ]
            pages += [w.stored_pages() for w in workspace.recent if w.table.fingerprint == table.fingerprint]
            stored = (one.get("looks", {}).get("models") for one in pages)
            return [str(model) for models in stored if isinstance(models, list | tuple) for model in models]

        looks.add(workspace.memo("earlier looks", earlier))
        return looks

    def add(self, models: Iterable[str]) -> None:
        self.models = tuple(dict.fromkeys([*self.models, *models]))


def digest(description: str) -> str:
    return sha1(description.encode()).hexdigest()[:12]


def model_digest(analysis: Analysis, exploration: Exploration) -> str:
    """The same for one model however it was reached, and whichever checks were run on it."""
    choice = exploration.choice_at(exploration.index_of(analysis.choice), analysis.choice)
    choice = replace(choice, rule="min", measure="auto", at_most=None, picked_from=0)
    model = exploration.setup.model
    return digest(analysis.replace(model=model, choice=choice, search=Search(), checks=Checks()).to_json())


def step_digests(result: Result) -> list[str]:
    """Of the model at each step of the result's path."""
    analysis, exploration = result.analysis, result.exploration
    choices = (exploration.choice_at(step, analysis.choice) for step in range(len(exploration.points)))
    return [model_digest(analysis.replace(choice=choice), exploration) for choice in choices]
