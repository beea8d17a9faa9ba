"""Which of two classes is the positive one, when the user has not said."""

import re
from collections.abc import Sequence

from spsvm_core.tables.names import words

_PLAINLY_POSITIVE = re.compile(
    r"case|yes|y|true|t|pos(itive)?|\+|malignant|tumou?r|cancer|diseased?|mut(ant)?|spam|[>≥].*"
)
_PLAINLY_NEGATIVE = re.compile(
    r"control|ctrl|normal|healthy|benign|no|false|neg(ative)?|-|wt|wild.?type|(non|not ).*|[<≤].*"
)
_CONDITION = re.compile(
    r"\b(case|patient|positive|pos|malignant|tumou?r|cancer|\w+oma|metasta\w+|diseased?"
    r"|mutant|mutated|ko|knock ?out"
    r"|infected|treated|treatment|affected|exposed|stimulated|vaccinated|sick|ill|abnormal|lesional"
    r"|dead|deceased|died|death|relapsed?|recurred|recurrence|progressed|progression|event|present|detected"
    r"|yes|ja|oui|s[ií]|sim|krank|malade|enfermo)s?\b"
)
_CONTROL = re.compile(
    r"\b(control|ctrl|ctl|ctr|hc|nc|cn|hv|hd|normal|healthy|benign|negative|neg|wt|wild ?type|well|adjacent"
    r"|placebo|sham|mock|vehicle|dmso|living|alive|survived|survivor|censored|absent"
    r"|kontrollen?|gesund|sain|t[ée]moin|sano|controles)s?\b"
)
_NEGATION = re.compile(r"\b(no|non|not|never|without|free|nein|nee|nej|nei|não|nie)\b|\b(non|un)(?=\w{4})")


def plain_rank(name: str) -> int:
    """From the whole name alone. A threshold that was stored with no positive class relies on this order."""
    return bool(_PLAINLY_POSITIVE.fullmatch(name.lower())) - bool(_PLAINLY_NEGATIVE.fullmatch(name.lower()))


def rank(name: str) -> tuple[int, int]:
    """Higher for the condition than for the control, from any word in the name."""
    said = words(name)
    rest = _NEGATION.sub(" ", said)
    # HD is a healthy donor, or Huntington's disease: any other word for a control outweighs it.
    score = -2 + (rest == "hd") if _CONTROL.search(rest) else int(bool(_CONDITION.search(rest)))
    if rest != said:
        score = -score if rest.strip() else -1
    return score, plain_rank(name)


def guesses_differ(classes: Sequence[str]) -> bool:
    return sorted(sorted(classes), key=rank) != sorted(sorted(classes), key=plain_rank)
