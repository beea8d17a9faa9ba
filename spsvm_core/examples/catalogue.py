"""The examples on offer, each with what it shows and whom to credit."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

from spsvm_core.examples.channel import fir_channel
from spsvm_core.examples.clinic import clinic
from spsvm_core.examples.cohort import relapse_cohort
from spsvm_core.examples.generators import Simulation, expression_study, orange, waveform
from spsvm_core.groups import GroupSet
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.reading import read_table
from spsvm_core.tables import Table


@dataclass(frozen=True, eq=False)
class Example:
    key: str
    title: str
    shows: str
    credit: str
    load: Callable[[], Table]
    presets: dict[str, GroupSet] = field(default_factory=dict)
    true_features: frozenset[str] | None = None

    @property
    def starting_groups(self) -> GroupSet:
        """An example that is about prices opens with them."""
        return next((groups for groups in self.presets.values() if groups.is_priced), GroupSet())


def _real(
    key: str,
    title: str,
    shows: str,
    creators: str,
    presets: dict[str, GroupSet] | None = None,
    file: str = "",
) -> Example:
    load = cache(partial(read_table, DATASETS_DIR / f"{file or key}.csv.gz", name=title))
    return Example(
        key, title, shows, f"{creators}. UCI Machine Learning Repository, CC BY 4.0.", load, presets or {}
    )


def _simulated(
    key: str, title: str, shows: str, credit: str, data: Simulation, preset: str = "Pathways"
) -> Example:
    presets = {preset: data.groups} if data.groups.groups else {}
    return Example(key, title, shows, credit, cache(partial(data.table, title)), presets, data.true_features)


_NUCLEUS_MEASUREMENTS = (
    *("radius", "texture", "perimeter", "area", "smoothness", "compactness"),
    *("concavity", "concave points", "symmetry", "fractal dimension"),
)
_WDBC_PRESETS = {
    "Ten measurements": GroupSet.from_mapping(
        {name: (f"mean {name}", f"{name} error", f"worst {name}") for name in _NUCLEUS_MEASUREMENTS}
    )
}
_IONOSPHERE_PRESETS = {
    "Seventeen pulses": GroupSet.from_mapping(
        {f"pulse {i:02}": (f"a{2 * i - 1:02}", f"a{2 * i:02}") for i in range(1, 18)}
    )
}
_DIGITS_PRESETS = {
    "Rows of pixels": GroupSet.from_mapping(
        {f"row {r}": [f"pixel_{r}_{c}" for c in range(8)] for r in range(8)}
    )
}

EXAMPLES: dict[str, Example] = {
    example.key: example
    for example in (
        _real(
            "wdbc",
            "Breast cancer (Wdbc)",
            "Thirty measurements of cell nuclei, many nearly the same: a handful tell malignant from benign.",
            "Wolberg, Street and Mangasarian",
            _WDBC_PRESETS,
        ),
        _real(
            "ionosphere",
            "Radar returns (Ionosphere)",
            "Few rows for its 34 columns, so the error bars matter as much as the curve.",
            "Sigillito, Wing, Hutton and Baker, 1989",
            _IONOSPHERE_PRESETS,
        ),
        _real(
            "spambase",
            "Spam e-mail (Spambase)",
            "Each of many words adds a little, so every cut in the budget has its price.",
            "Hopkins, Reeber, Forman and Suermondt, 1999",
        ),
        _real(
            "abalone",
            "Age of shellfish (Abalone)",
            "Sizes and weights that rise together, and one categorical column.",
            "Nash, Sellers, Talbot, Cawthorn and Ford, 1994",
        ),
        _real(
            "adult",
            "Census income (Adult)",
            "Categorical variables that are selected or dropped whole, missing values, and 48,842 rows.",
            "Becker and Kohavi, 1996",
        ),
        _real(
            "digits",
            "Handwritten digits",
            "Ten classes that must share one budget of pixels.",
            "Alpaydin and Kaynak, 1998",
            _DIGITS_PRESETS,
            file="optdigits",
        ),
        _real(
            "concrete",
            "Strength of concrete (Concrete)",
            "The label is a number: the strength in MPa, from the mix in kg/m³ and the age in days. "
            "Many mixes were tested at several ages.",
            "Yeh, 1998",
        ),
        _simulated(
            "orange",
            "Skin of the orange (simulated)",
            "Only two of 27 polynomial terms matter. See whether they are the two that are found.",
            "Simulated, as in Gómez-Verdejo et al., 2011.",
            orange(),
        ),
        _simulated(
            "waveform",
            "Waveform (simulated)",
            "Three classes, with 19 informative columns among 21 of pure noise.",
            "Simulated, as in Breiman, Friedman, Olshen and Stone, 1984.",
            waveform(),
        ),
        _simulated(
            "expression",
            "Gene expression (simulated)",
            "2,000 genes and 120 patients: twelve genes in three of 40 overlapping pathways matter.",
            "Simulated: no real patients, genes or pathways.",
            expression_study(),
        ),
        _simulated(
            "clinic",
            "Clinic (simulated, made-up prices)",
            "Ten tests, from a questionnaire at 5 to a scan at 240: the slider runs over money.",
            "Simulated: no real patients, and the prices are made up.",
            clinic(),
            "Tests with made-up prices",
        ),
        _simulated(
            "channel",
            "Echoes in a channel (simulated)",
            "The label is a number: the output of an FIR filter, five of whose 64 taps are not zero.",
            "Simulated: no real signal.",
            fir_channel(),
        ),
        _simulated(
            "relapse",
            "Time to relapse (simulated)",
            "Survival: 400 patients followed for up to eight years. Age, grade and three of 40 genes matter.",
            "Simulated: no real patients or genes.",
            relapse_cohort(),
        ),
    )
}
