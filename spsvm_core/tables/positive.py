"""Which of two classes is the positive one, when the user has not said."""

import re

from spsvm_core.tables.names import words

# Whole names that are too short or too common to be looked for within a name.
_YES = re.compile(r"y|t|true|mut|\+|[>≥].*")
_NO = re.compile(r"false|-|(non|not ).*|[<≤].*")
_CONDITION = re.compile(
    r"\b(case|patient|positive|pos|malignant|tumou?r|cancer|\w+oma|metasta\w+|diseased?"
    r"|mutant|mutated|ko|knock ?out"
    r"|infected|treated|treatment|affected|exposed|stimulated|vaccinated|sick|ill|abnormal|lesional"
    r"|dead|deceased|died|death|relapsed?|recurred|recurrence|progressed|progression|event|present|detected"
    r"|bad|poor|spam|fraud(ulent)?|default(ed)?|churn(ed)?|fail(ed|ure)?|faulty|defective"
    r"|yes|ja|oui|s[ií]|sim|krank|malade|enfermo)s?\b"
)
_CONTROL = re.compile(
    r"\b(control|ctrl|ctl|ctr|hc|nc|cn|hv|hd|normal|healthy|benign|negative|neg|wt|wild ?type|well|adjacent"
    r"|placebo|sham|mock|vehicle|dmso|living|alive|survived|survivor|censored|absent"
    r"|kontrollen?|gesund|sain|t[ée]moin|sano|controles)s?\b"
)
_NEGATION = re.compile(r"\b(no|non|not|never|without|free|nein|nee|nej|nei|não|nie)\b|\b(non|un)(?=\w{4})")


def rank(name: str) -> tuple[int, int]:
    """Higher for the condition than for the control, from any word in the name."""
    said = words(name)
    rest = _NEGATION.sub(" ", said)
    # HD is a healthy donor, or Huntington's disease: any other word for a control outweighs it.
    score = -2 + (rest == "hd") if _CONTROL.search(rest) else int(bool(_CONDITION.search(rest)))
    if rest != said:
        score = -score if rest.strip() else -1
    return score, bool(_YES.fullmatch(name.lower())) - bool(_NO.fullmatch(name.lower()))
