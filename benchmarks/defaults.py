"""The dashboard's C and C′: cross-validated error on the bundled examples, beside other settings."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold

from benchmarks.solver_data import PLAIN
from spsvm_core.analysis.fitting import encode, settle
from spsvm_core.examples import EXAMPLES
from spsvm_core.selection.model import ModelSettings
from spsvm_core.selection.nu_sp import NU_SP_SVM
from spsvm_core.selection.retraining import Retrainer
from spsvm_core.tables import Dataset, make_dataset
from spsvm_core.tasks.classification import predicted_classes

BUDGETS = (1, 2, 3, 5, 10)
MOST_ROWS = 3000
SETTINGS = [
    *(
        (2, C, C_prime)
        for C, C_prime in [(None, None), (1, 0.1), (1, 1), (3, 0.3), (3, 3), (10, 1), (10, 10), (100, 10)]
    ),
    *((1, C, C_prime) for C, C_prime in [(None, None), (5, 1), (10, 1), (20, 1), (20, 10), (100, 1)]),
]


class Fold:
    def __init__(self, dataset: Dataset, train: np.ndarray, test: np.ndarray) -> None:
        encoded = encode(dataset, train, PLAIN)
        self.design, self.X, self.y = encoded.design, encoded.transform(test), dataset.y[test]
        # Many settings select the same columns.
        self._retrained = cache(Retrainer(self.design.X, self.design.y).fit)

    def errors(self, model: ModelSettings) -> Iterator[float]:
        """In per cent, at each of the small budgets and then at the full one."""
        for step in NU_SP_SVM.fit(model, self.design, np.array([*BUDGETS, len(self.design.groups)])):
            rule, _ = self._retrained(tuple(step.predictor.columns))
            yield 100 * np.mean(predicted_classes(rule.scores(self.X)) != self.y)


def column_for(key: str) -> list[str]:
    dataset = make_dataset(EXAMPLES[key].load())
    dataset = dataset.take(np.random.default_rng(0).permutation(len(dataset.y))[:MOST_ROWS])
    folds = [Fold(dataset, *split) for split in StratifiedKFold(5).split(dataset.y, dataset.y)]
    cells = []
    for norm, C, C_prime in SETTINGS:
        if norm == 1 and len(dataset.classes) > 3:  # never the default there, and slow
            cells.append("")
            continue
        model = ModelSettings(norm=norm, C=C, C_prime=C_prime, class_weight="none", refit=False)
        model = settle(model, folds[0].design)
        error = np.mean([list(fold.errors(model)) for fold in folds], axis=0)
        cells.append(f"{error[:-1].mean():.1f} / {error[-1]:.1f}")
    return cells


def run(data_dir: Path | None) -> str:
    keys = [key for key, example in EXAMPLES.items() if make_dataset(example.load()).classes]
    lines = [f"| Norm | C, C′ | {' | '.join(keys)} |", "|---" * (2 + len(keys)) + "|"]
    for (norm, C, C_prime), *cells in zip(SETTINGS, *map(column_for, keys), strict=True):
        lines.append(f"| {norm} | {'default' if C is None else f'{C}, {C_prime}'} | {' | '.join(cells)} |")
    return "\n".join(lines)
