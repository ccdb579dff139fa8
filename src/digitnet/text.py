"""Users' text on its way into a table, a message or a plot."""

import unicodedata


def printable(text: str) -> str:
    """With tabs, line breaks, escape codes and undecodable bytes spelt out, so it stays text."""
    return "".join(
        repr(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") else char
        for char in text
    )
