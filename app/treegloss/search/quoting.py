"""Writing any text as a value in a pattern."""

import re


def quoted(text: str) -> str:
    r"""
    >>> print(quoted('say "*"'))
    "say \"*\""
    """
    return '"' + re.sub(r'(["“”\\])', r"\\\1", text) + '"'
