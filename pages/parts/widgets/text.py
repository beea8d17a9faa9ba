"""Users' text stays text: everything that Streamlit would read as Markdown goes through here."""

import re
from html import escape

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, emoji codes and arrows after escapes are removed; an invisible joiner breaks them up.
_STILL_ACTIVE = re.compile(
    r"(?<=:)(?=\S)|(?<=\S)(?=@)|(?<=www)(?=\.)|(?<=[-<])(?=[->=])|(?<=[>~])(?==)", re.I
)


def literal(text: object) -> str:
    """Markdown that shows `text` as it is, on one line."""
    line = _STILL_ACTIVE.sub("\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", line)


def page_heading(title: str, remark: str = "", *, roomy: bool = False) -> str:
    """HTML for a page's first line. `roomy` leaves more space below it."""
    beside = f"<span>{escape(remark)}</span>" if remark else ""
    return f'<div class="page-heading{" roomy" * roomy}"><h1>{escape(title)}</h1>{beside}</div>'
