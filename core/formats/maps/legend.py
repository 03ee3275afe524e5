"""The legend that a handout prints beside its map, such as `S = start, # = wall`."""

import re

_ENTRY = r"""["'`]?(?P<sign>[^\s"'`])["'`]?(?: *[=:] *| +(?:-|–|is|are|means) +)"""
_MEANING = r"(?P<meaning>(?!true|false)[A-Za-z]{2}[^=:\n]*?|an? [^=:\n]*?)"
_ENTRIES = re.compile(rf"{_ENTRY}{_MEANING}(?=[,;] *\S+(?: *[=:]| +is )|\)? *$)")
_BEGINNING = re.compile(
    rf"(?i:^ *(?:(?:legend|key|where)\b:? *|[-*•] |\()?| \()(?={_ENTRY}{_MEANING}(?:[,;]|$))", re.M
)
_LONGEST = 100_000
"""A text with more characters was made by a program, and is not searched."""


def split_legend(text: str) -> tuple[str, dict[str, str]]:
    """The text without its legend, and what the legend says of each sign."""
    if len(text) > _LONGEST:
        return text, {}
    lines = text.split("\n")
    legend: dict[str, str] = {}
    for n, line in enumerate(lines):
        if len(line) < 500 and (found := _BEGINNING.search(line)):
            entries = {e["sign"]: e["meaning"] for e in _ENTRIES.finditer(line, found.end())}
            legend |= entries
            lines[n] = line[: found.start()].rstrip() if entries else line
    return "\n".join(lines), legend
