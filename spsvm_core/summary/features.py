"""The words around the pictures of the selected features."""

import numpy as np

from spsvm_core.analysis.features import Feature, Features
from spsvm_core.summary import numeric
from spsvm_core.tasks.classification import predicted_classes
from spsvm_core.validation.by_class import own_auc, own_leads
from spsvm_core.wording import counted

MOST_POINTS = 600
MOST_WRONG = 10
CARDS = (
    "Each feature's values by class, and its effect on the model's score. AUC is how well it does alone, "
    "from 0.5 (chance) to 1, on the rows that chose it."
)
HEAT_MAP = (
    "Each stripe is one row of the table, in order of class and then of score. Red is above the feature's "
    "mean and blue below it; a category is coloured by its effect."
)
WRONG = (
    "These rows were misjudged with the most confidence, by a model that had not seen them. "
    "Check their labels: such rows are often mislabelled."
)


def cards_note(features: Features) -> str:
    return f"{CARDS if features.actual is None else numeric.CARDS} {sampling_note(features)}"


def heat_map_note(features: Features) -> str:
    return HEAT_MAP if features.actual is None else numeric.HEAT_MAP


def wrong_title(features: Features) -> str:
    return "The surest mistakes" if features.actual is None else "The largest misses"


def sampling_note(features: Features) -> str:
    parts, used = [], len(features.y)
    if len(features.shown) < features.total:
        parts.append(f"These are the {len(features.shown)} that count most, of {features.total:,} columns.")
    if features.n_rows > MOST_POINTS:
        rest = "all of them" if used == features.n_rows else f"{used:,}"
        how = ", as even among the classes as can be. Boxes, bars and AUCs"
        parts.append(
            f"The dots and the heat map show a sample of {MOST_POINTS} of the {features.n_rows:,} rows"
            f"{how if features.actual is None else '. The correlations'} use {rest}."
        )
    return " ".join(parts)


def _effect_text(feature: Feature) -> str:
    if feature.is_curved:
        return "curved effect"
    known = np.flatnonzero(~np.isnan(feature.values))
    values = np.log2(feature.values[known]) if feature.is_logged else feature.values[known]
    if feature.effects.shape[1] > 1 or not len(known) or not np.ptp(values):
        return "straight effect"
    low, high = feature.effects[known[[values.argmin(), values.argmax()]], 0]
    slope = f"{(high - low) / np.ptp(values):+.3g}".replace("-", "−")
    return f"effect {slope} per {'doubling' if feature.is_logged else 'unit'}"


def feature_facts(feature: Feature, features: Features) -> str:
    facts = []
    if features.actual is not None:
        facts += numeric.own_link(feature, features.actual)
    elif found := own_auc(feature.values, features.y):
        facts.append(
            f"AUC {found[0]:.2f}" + f" for {features.classes[found[1]]}" * (len(features.classes) > 2)
        )
    if not feature.is_category:
        facts.append(_effect_text(feature))
        if blank := int(np.isnan(feature.values).sum()):
            facts.append(f"{blank:,} blank")
    return " · ".join(facts)


def wrong_rows(features: Features) -> dict[str, list[str]]:
    """A table, column by column, with the surest mistake first."""
    if features.actual is not None:
        rows, columns = numeric.largest_misses(features, MOST_WRONG)
        return {"Sample": features.ids[rows].tolist(), **columns}
    leads, predicted = own_leads(features.y, features.scores), predicted_classes(features.scores)
    wrong = np.flatnonzero(predicted != features.y)
    rows = wrong[np.argsort(leads[wrong], kind="stable")[:MOST_WRONG]]
    sureness = np.searchsorted(np.sort(np.abs(leads)), np.abs(leads[rows])) / len(leads)
    return {
        "Sample": features.ids[rows].tolist(),
        "Labelled": [features.classes[k] for k in features.y[rows]],
        "Predicted": [features.classes[k] for k in predicted[rows]],
        "Surer than": [f"{min(share, 0.99):.0%} of rows" for share in sureness],
    }


def wrong_note(features: Features) -> str:
    if features.actual is not None:
        return numeric.WRONG
    if not (wrong := int(np.count_nonzero(predicted_classes(features.scores) != features.y))):
        return "No row was misjudged by a model that had not seen it."
    return f"{WRONG} In all, {wrong:,} of {counted(len(features.y), 'row')} went wrong."
