"""Columns that a person picked after looking at the table: telling them, and what to judge them by.

No fold can repeat such a choice, so cross-validating them is flattered, even on pure noise.
"""

from typing import Literal

import numpy as np
import pandas as pd

from spsvm_core.analysis.recipe import Encoded
from spsvm_core.selection.rivals.scikit import f_test

Hindsight = Literal["panel", "kept", "suspected"]
_DRAWS = 1999
_UNLIKELY = 0.01


def kept_look_picked(encoded: Encoded) -> bool:
    """Whether the always-kept columns rank high by their link with the label, yet no higher than luck can.

    A link too strong to be the luckiest of all the columns is real, so it raises no suspicion.
    """
    design = encoded.design
    if not len(design.always_keep):
        return False
    chances = np.nan_to_num(f_test(design.X, design.y)[1], nan=1.0)
    sources = encoded.preprocessor.sources_
    by_source = pd.Series(chances).groupby(sources)
    chance = by_source.min() * by_source.size()
    doubtful = chance[chance * len(chance) > _UNLIKELY]
    heights, is_kept = (
        -np.log(doubtful.rank().to_numpy()),
        doubtful.index.isin(sources[list(design.always_keep)]),
    )
    if not (count := int(is_kept.sum())):
        return False
    random = np.random.default_rng(0)
    drawn = np.array([random.choice(heights, count, replace=False).sum() for _ in range(_DRAWS)])
    return bool(np.mean(drawn >= heights[is_kept].sum() - 1e-9) < _UNLIKELY)
