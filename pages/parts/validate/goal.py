"""What the decisions are for: the costs of mistakes, or a sensitivity to reach."""

from typing import Any

from pages.parts.widgets.controls import bound, number_input, radio, titled
from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Workspace
from spsvm_core.tasks.goal import COST_LIMITS

FIRST_COST = 5.0
FIRST_SENSITIVITY = 0.9
MOST_CLASSES = 12
GOALS = {"none": "Fewest mistakes", "costs": "Lowest cost", "sensitivity": "A needed sensitivity"}


def _aim(workspace: Workspace, **goal: Any) -> None:
    moved = {"score_threshold": 0.0} if workspace.analysis.choice.score_threshold else {}
    workspace.update(goal=goal, **moved)


def show_goal(workspace: Workspace) -> None:
    goal, dataset = workspace.analysis.goal, workspace.dataset()
    classes, cases = dataset.classes, int((dataset.y[~dataset.is_test] == 1).sum())
    highest = 100 * cases // (cases + 1)
    kind = "costs" if goal.miss_costs else "sensitivity" if goal else "none"
    starts: dict[str, Any] = {
        "none": {},
        "costs": {"miss_costs": {classes[-1]: FIRST_COST}},
        "sensitivity": {"sensitivity": min(FIRST_SENSITIVITY, highest / 100)},
    }
    radio(
        "Aim for",
        **titled(
            {
                key: title
                for key, title in GOALS.items()
                if key != "sensitivity" or len(classes) == 2 or key == kind
            }
        ),
        help="With costs or a sensitivity, the threshold is set on the training rows of each fold. The "
        "curve, the choice of the budget and the saved model all go by it.",
        **bound("validate-goal", kind, lambda chosen: _aim(workspace, **starts[chosen])),
    )
    if goal.miss_costs:
        _show_costs(workspace, classes)
    elif goal.sensitivity is not None:
        number_input(
            f"% of “{literal(classes[-1])}” to find",
            1.0,
            float(highest),
            step=1.0,
            format="%g",
            help=f"With {cases:,} such training rows, at most {highest}% can be promised.",
            **bound(
                "validate-sensitivity",
                round(100 * goal.sensitivity, 10),
                lambda p: _aim(workspace, sensitivity=p / 100),
            ),
        )


def _show_costs(workspace: Workspace, classes: tuple[str, ...]) -> None:
    given = dict(workspace.analysis.goal.miss_costs)
    for name in classes if len(classes) <= MOST_CLASSES else [n for n in classes if n in given]:

        def change(cost: float, name: str = name) -> None:
            known = {other: c for other, c in workspace.analysis.goal.miss_costs if other in classes}
            _aim(workspace, miss_costs=known | {name: cost})

        number_input(
            f"Cost of missing “{literal(name)}”",
            *COST_LIMITS,
            step=1.0,
            format="%g",
            help="What it costs to call a row of this class something else. Only the ratios matter.",
            **bound(f"validate-cost-{classes.index(name)}", given.get(name, 1.0), change),
        )
