"""What a column's name suggests about it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from spsvm_core.wording import counted, listed, quoted

ROW_NAME = "row_name"
# In order of preference. The first few can hardly mean anything else.
SURE_LABELS = ("label", "labels", "class", "target", "outcome", "diagnosis")
LABELS = (*SURE_LABELS, "y", "response", "phenotype", "condition", "disease", "status", "group")

_SUBJECT = "subject|subj|patient|donor|participant|individual|person|animal|mouse"
_SAMPLE = f"{_SUBJECT}|sample|specimen|record|row|customer|respondent"
_NUMBER = "id|no|nr|num|number|code|name|code number"
_FEATURE = (
    "genes?|probe|probeset|probe set|feature|protein|metabolite|transcript|symbol|otu|asv|taxon|ensembl"
    "|protein groups?|majority protein"
)
# What tables with a feature in each row say of it, beside the samples.
_ANNOTATION = re.compile(
    r"(gene |transcript |protein )?(description|biotype|length|title|accession)|(gene|transcript) type"
    r"|chr(om(osome)?)?|(start|end|stop)( pos(ition)?)?|strand|locus|cytoband|taxonomy|base mean"
    r"|(uni ?prot|entrez( gene)?)( ?id)?|(row )?(m ?z|retention time)|rt( min)?|formula|adduct"
)
_GENE_AS_A_DATE = re.compile(r"\d\d?-(Mar|Sep|Dec|Oct)|20\d\d-(03|09|12)-[01]\d")


def words(name: str) -> str:
    """'SampleID', 'sample_id' and 'Sample.Id' are all 'sample id'."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def names_a_subject(name: str) -> bool:
    """Whether a header such as "Patient no" stands over the names of subjects."""
    return bool(re.fullmatch(rf"({_SUBJECT}) ?({_NUMBER})?", words(name)))


def names_a_sample(name: str) -> bool:
    """Whether a header such as "Sample ID" stands over the names of samples."""
    return bool(re.fullmatch(rf"({_SAMPLE})s? ?({_NUMBER})?", words(name))) and name != ROW_NAME


def names_an_individual(name: str) -> bool:
    """The usual names of an ID whose repeats are replicates, unlike 'store_id' or 'plate_id'."""
    whose = (
        rf"{_SUBJECT}|sample|specimen|respondent|customer|user|client|case|volunteer|pat|pt|rat|speaker|study"
    )
    pattern = (
        rf"(.* )?({whose})( \w+)? ?(id|identifier|barcode|uuid)|({whose}|record) ?({_NUMBER})"
        r"|(bio ?)?sample|specimen|respondent|volunteer|id|pid|sid|iid|ptid|usubjid|mrn|eid"
    )
    return name == ROW_NAME or names_a_subject(name) or bool(re.fullmatch(pattern, words(name)))


def names_a_batch(name: str) -> bool:
    step = "seq|sequencing|ms|assay|library|pcr|sample|extraction|processing|analytical"
    pattern = (
        rf"((\w+ ){{0,2}}batch|(({step}) ?)?(plate|run|flow ?cell)|({step}) ?lane) ?({_NUMBER})?"
        rf"|(chip|slide|sentrix|array|lane) ?({_NUMBER}|barcode)"
    )
    return bool(re.fullmatch(pattern, words(name)))


def names_a_matched_set(name: str) -> bool:
    """Pairs, matched sets and families."""
    sets = (
        r"(twin |sib |case control )?pair|match(ed|ing)?( ?(pair|set|group))?|(case control|risk|cc) set"
        r"|triplet|sibship|litter|cage|couple|dyad"
    )
    numbered = r"set|stratum|strata|twin|family|fam|household|hh"
    return bool(re.fullmatch(rf"({sets}) ?({_NUMBER})?|({numbered}) ?id|family code", words(name)))


def names_a_survey_weight(name: str) -> bool:
    kind = (
        r"survey|svy|samp(le|ling)?|design|post ?strat\w*|rak(ing|ed)|final|inverse probability|ipw?|case"
        r"|analysis|population|household|expansion"
    )
    weight = "weights?|wt|wgt"
    in_surveys = (
        r"p ?weights?|ipt?w|fnlwgt|perwt|hhwt|pwgtp|llcpwt|wt(int|mec|saf)\dyr|pspwght|dweight|wtssall"
    )
    return bool(re.fullmatch(rf"({kind}) ?({weight})|({weight}) ({kind})|{in_surveys}", words(name)))


def names_a_frequency(name: str) -> bool:
    rows = "people|persons|patients|subjects|respondents|customers|rows|obs|observations"
    count = r"freq(uency)?|counts?|cnt|n|num|number|tally|total"
    pattern = rf"({count})(( of)? ?({rows}|cases))?|{rows}|f?weights?"
    return bool(re.fullmatch(pattern, words(name)))


def names_a_site(name: str) -> bool:
    pattern = (
        rf"((study|clinical|collection|source) )?(site|cent(re|er)|hospital|clinic|lab|cohort) ?({_NUMBER})?"
    )
    return bool(re.fullmatch(pattern, words(name)))


def names_a_clock_time(name: str) -> bool:
    moment = "clock|hour|start|end|begin|stamp|timestamp|day|date|at|arrival|departure|admission|discharge"
    return bool(re.search(rf"\b({moment}|collection|collected|draw|visit|sampling|onset)\b", words(name)))


def names_classes(name: str) -> bool:
    """Whether numbers under this name are codes of classes, however many there are."""
    pattern = (
        r"(.* )?(class|category|type|subtype|cluster|species|group|kind|code|digit|letter|diagnosis)( id)?"
    )
    return bool(re.fullmatch(pattern, words(name)))


def names_an_id(name: str) -> bool:
    """True of 'ID', 'order_id' and 'Sample No.'; false of the genes ID1 and BID."""
    pattern = rf"(.* )?(id|uuid)|index|idx|unnamed 0|barcode|mrn|eid|case ({_NUMBER})"
    return name in (ROW_NAME, "#", "No.") or names_a_sample(name) or bool(re.fullmatch(pattern, words(name)))


def names_a_feature(name: str) -> bool:
    """Whether a header such as "Gene symbol" stands over the names of features."""
    return bool(
        re.fullmatch(rf"(hugo |hgnc )?({_FEATURE}) ?(gene )?(id|ids|name|symbol)?|id ref", words(name))
    )


def names_an_annotation(name: str) -> bool:
    """Whether a header stands over facts about features, and not over a sample's values."""
    return names_a_feature(name) or bool(_ANNOTATION.fullmatch(words(name)))


def distinct_names(raw: Sequence[str], positions: Sequence[int], notes: list[str]) -> list[str]:
    """Names on one line, none empty and none twice. A name that the file has once is never changed."""
    names = [" ".join(name.split()) if "\n" in name or "\r" in name else name for name in raw]
    taken, last_number = set(names), dict[str, int]()
    renamed = []
    for i, name in enumerate(names if len(taken) < len(names) or "" in taken else ()):
        if name and name not in last_number:
            last_number[name] = 1
            continue
        stem = name or f"column_{positions[i] + 1}"
        new = stem
        while new in taken:
            last_number[stem] = last_number.get(stem, 1) + 1
            new = f"{stem} ({last_number[stem]})"
        taken.add(new)
        names[i] = new
        if name:
            renamed.append(f"{quoted(name)} → {quoted(new)}")
    if renamed:
        more = f" and {len(renamed) - 5:,} more" if len(renamed) > 5 else ""
        notes.append(
            f"Renamed {counted(len(renamed), 'repeated column name')}: {', '.join(renamed[:5])}{more}."
        )
    dated = list(filter(_GENE_AS_A_DATE.fullmatch, names))
    if 0 < len(dated) < len(names) / 2:
        notes.append(f"Check the names {listed(dated)}: spreadsheets turn genes such as MARCH1 into dates.")
    return names


def spelt_as_expected(names: list[str], expected: Collection[str], notes: list[str]) -> list[str]:
    """A name that differs from an expected one only in case or spacing becomes it, where only one fits."""

    def by_key(some: set[str]) -> dict[str, str]:
        keys = {name: " ".join(name.casefold().split()) for name in some}
        counts = Counter(keys.values())
        return {key: name for name, key in keys.items() if counts[key] == 1}

    absent = by_key(set(expected).difference(names))
    spare = by_key(set(names).difference(expected)) if absent else {}
    matches = {spare[key]: absent[key] for key in sorted(absent.keys() & spare.keys())}
    if matches:
        found, wanted = next(iter(matches.items()))
        notes.append(
            f"Matched {counted(len(matches), 'column name')} without regard to case, "
            f"as {quoted(found)} with {quoted(wanted)}."
        )
    return [matches.get(name, name) for name in names]
