"""Gender was a free-text box. This grouping of its spellings is model-labelled."""

import re

_GROUPS = {
    "Male": {"m", "male", "man", "mail", "maile", "make", "mal", "malr", "msle"},
    "Female": {"f", "female", "woman", "femail", "femake", "female femme"},
    None: {"", "na", "p", "a little about you"},
}


def group_gender(answer: object) -> str | None:
    """Male, Female or Other, by the gender that the person names; None if that is no answer."""
    words = re.findall(r"[^\W\d_]+", str(answer).casefold())
    named = " ".join(word for word in words if word not in ("cis", "trans")) or " ".join(words)
    return next((group for group, spellings in _GROUPS.items() if named in spellings), "Other")
