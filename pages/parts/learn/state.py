"""Where a tab stands in the lessons, and the same in a link."""

from dataclasses import dataclass, field

from pages.parts.workspace import links
from pages.parts.workspace.state import PageState, Workspace
from spsvm_core.analysis.settings import MAX_SEED
from spsvm_core.studies.lessons import LESSONS, margin
from spsvm_core.studies.lessons.lesson import Knob, Lesson, Mode, Points, Setting


@dataclass
class LearnState(PageState):
    outlives_table = True

    number: int = 1
    seed: int = 0
    presenting: bool = False
    points: Points | None = None  # of the margin lesson, once one has been moved
    modes: dict[int, str] = field(default_factory=dict)
    values: dict[tuple[int, Knob], float] = field(default_factory=dict)

    @property
    def lesson(self) -> Lesson:
        return LESSONS[self.number]

    @property
    def setting(self) -> Setting:
        return self.setting_of(self.number)

    @property
    def mode(self) -> Mode:
        return self.lesson.modes[self.setting.mode]

    @property
    def value(self) -> float:
        return self.values.get((self.number, self.mode.knob), self.mode.knob.start)

    def setting_of(self, number: int) -> Setting:
        lesson = LESSONS[number]
        points = self.points if lesson is margin.LESSON else None
        return Setting(self.seed, self.modes.get(number, lesson.first_mode), points)

    def reseed(self, seed: int) -> None:
        self.seed, self.points = seed, None


def _points_text(points: Points) -> str:
    """With separators that a URL leaves as they are."""
    return "~".join("_".join(f"{value:g}" for point in own for value in point) for own in points)


def _parse_points(text: str) -> Points:
    classes = [part.split("_") for part in text.split("~")]
    return margin.checked_points(zip(values[::2], values[1::2], strict=True) for values in classes)


def _linked_state() -> LearnState:
    """What a link leaves out takes its default, so that the link alone decides what is shown."""
    given = links.read_link(
        {
            "lesson": links.among(LESSONS),
            "seed": links.within(int, 0, MAX_SEED),
            "present": links.among((True, False)),
            "points": _parse_points,
        }
    )
    state = LearnState(
        given.get("lesson", 1), given.get("seed", 0), given.get("present", False), given.get("points")
    )
    if mode := links.read_link({"mode": links.among(state.lesson.modes)}).get("mode"):
        state.modes[state.number] = mode
    knob = state.mode.knob
    for value in links.read_link({knob.name: links.among(knob.values)}).values():
        state.values[state.number, knob] = value
    return state


def follow_link(workspace: Workspace) -> LearnState:
    """Where the tab stands, which the URL then names."""
    state = LearnState.of(workspace)
    if links.incoming():
        state.update(**vars(_linked_state()))
    _write_link(state)
    return state


def _write_link(state: LearnState) -> None:
    setting = state.setting
    links.write_link(
        {
            "lesson": state.number,
            "seed": state.seed,
            "mode": None if setting.mode == state.lesson.first_mode else setting.mode,
            state.mode.knob.name: state.value,
            "present": state.presenting or None,
            "points": setting.points and _points_text(setting.points),
        }
    )
