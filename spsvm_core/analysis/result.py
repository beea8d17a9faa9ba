"""All that was computed for one analysis of one table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from spsvm_core.analysis.assessment import Assessment, assess
from spsvm_core.analysis.checks.learning_curve import LearningCurve
from spsvm_core.analysis.checks.nested import Nested
from spsvm_core.analysis.checks.permutations import PermutationTest
from spsvm_core.analysis.effects import Sample, effects_table
from spsvm_core.analysis.equation import equation_text
from spsvm_core.analysis.exploration import Exploration, places_at
from spsvm_core.analysis.planner import Planner
from spsvm_core.analysis.raw_model import RawModel
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import set_up
from spsvm_core.analysis.tuning import Tuning
from spsvm_core.runtime.plan import execute
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.tables import Dataset, Table
from spsvm_core.tasks.predictions.rule import PredictionRule
from spsvm_core.validation.stability import Stability


@dataclass(frozen=True, eq=False)
class Result:
    """One model, and how it was reached. After a search, `analysis` holds the winner."""

    table: Table
    analysis: Analysis
    dataset: Dataset
    exploration: Exploration
    search: Tuning | None = None  # where the model was tuned, or its columns were picked by a person
    # Each is there only if the analysis's checks ask for it.
    nested: Nested | None = None
    permutation_test: PermutationTest | None = None
    stability: Stability | None = None
    learning_curve: LearningCurve | None = None
    hides_test_rows: bool = False

    @cached_property
    def assessment(self) -> Assessment:
        return assess(
            self.analysis, self.exploration, self.search, self.nested, hides_test_rows=self.hides_test_rows
        )

    def without_test_rows(self) -> Self:
        """With every figure from the training rows, as a page shows it until the test rows are asked for."""
        return replace(self, hides_test_rows=True)

    @property
    def index(self) -> int:
        return self.exploration.index_of(self.analysis.choice)

    @property
    def position(self) -> float:
        return float(self.exploration.setup.grid[self.index])

    @property
    def selected(self) -> list[str]:
        """The names of the selected features or groups, sorted."""
        return self.exploration.selected_names(self.index)

    @cached_property
    def clear(self) -> dict[str, list[str]]:
        """The listed features whose places are clear, the strongest first, each with its stand-ins."""
        names, places = (
            self.exploration.setup.group_names,
            places_at(self.dataset, self.exploration, self.index),
        )
        return {names[member]: [names[group] for group in others] for member, others in places or ()}

    @property
    def nu(self) -> float | None:
        """None for a method that has no budget."""
        return self.exploration.setup.axis.share(self.position)

    @property
    def price(self) -> float | None:
        """What the selection costs, without what is always kept. None unless it has prices."""
        return self.exploration.setup.price_of(self.exploration.points[self.index].step.selected)

    @property
    def cv_error(self) -> float:
        """The fraction of rows misclassified in cross-validation, or the RMSE, whichever measure chose."""
        return float(self.exploration.curve.error(self.exploration.setup.task.plain)[self.index])

    @property
    def nested_error(self) -> float | None:
        """The same figure with the whole choice repeated in each fold. None unless `nested` is set."""
        return self.assessment.nested_error if self.analysis.checks.nested else None

    @property
    def selection_frequencies(self) -> dict[str, float] | None:
        """The share of the resamples that selected each of `selected`."""
        if self.stability is None:
            return None
        shares = dict(
            zip(self.exploration.setup.group_names, self.stability.frequencies(self.index), strict=True)
        )
        return {name: float(shares[name]) for name in self.selected}

    @property
    def duality_gap(self) -> float | None:
        gap = self.exploration.points[self.index].step.gap
        return None if gap is None else round(float(gap), 12)  # the rest is rounding, which varies

    def with_whole_path(self, **running: Any) -> Self:
        """`run` solves only what its answer needs. The report and the path tables need the rest."""
        if self.exploration.points[0].radii is not None:
            return self
        planner = Planner(self.dataset, set_up(self.dataset, self.analysis), self.analysis)
        return replace(self, exploration=execute(planner.exploration(), **running))

    @property
    def predictor(self) -> FittedModel:
        """As it was fitted. What is shown to a user is `model`."""
        return self.exploration.points[self.index].step.predictor

    @cached_property
    def model(self) -> FittedModel:
        """The one equation, on the design's columns. For classes its scores are calibrated log-odds."""
        equation = self.assessment.equation
        return self.predictor.rescaled(equation.slope, equation.shift)

    @property
    def rule(self) -> PredictionRule:
        """From the scores of `model` to predictions."""
        return self.assessment.equation.rule

    @cached_property
    def raw_model(self) -> RawModel:
        """`model` over the table's own columns, of which a kernel needs all."""
        encoding = self.exploration.setup.preprocessor.encoding_
        if self.model.feature_map is not None:
            return RawModel(self.model, encoding)
        return RawModel(self.model.alone(), encoding.take(self.model.columns))

    @property
    def equation(self) -> str:
        """The model in the table's own units, from which its predictions can be worked out by hand."""
        return equation_text(self.raw_model, self.rule)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Each feature's odds ratio or effect. Clear and always-kept features have 95% intervals."""
        setup, rows = self.exploration.setup, self.exploration.setup.train
        clear = [column for name in self.clear for column in setup.layout.groups[name]]
        trusted = set(setup.preprocessor.sources_[[*clear, *setup.layout.always_keep]])
        X = setup.training_rows(self.dataset)
        X = X if self.model.feature_map else X[:, self.model.columns]
        sample = Sample(
            setup.task, X, setup.y[rows], None if setup.units is None else setup.units[rows], setup.yes_no
        )
        return effects_table(self.raw_model, self.rule, sample, trusted)
