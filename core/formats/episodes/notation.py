"""Splitting a line of a given episode into words, as exams and spreadsheets write them."""

import re
from unicodedata import normalize

from gridlab.core.support.errors import GridlabError

_BRACKETED_CELL = re.compile(r"[(\[] *(\d++)(?: *+[,;] *+| ++)(\d++) *+[)\]]")
_BRACKETED_NUMBER = re.compile(r"\((?:\d+(?:\.\d+)?|0,\d\d+)\)")
_SPACED_SIGN = re.compile(r"(?<![-+])([-+]) +(?=\.?\d)(?!\d+:)")
_WORD_OR_SIGN = (
    r"\d+:\d+(?:@\d+)?|[^\W\d][\w']*(?:-[a-z]{2,})?"
    r"|[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?:/\d+)?|[^\s,;|&\"']"
)
_COMMA_INSIDE = r"[-+]?\d+, ?\d+(?![\d.])"


def plain(line: str) -> str:
    """`line` in lower case, without a comment, and with each bracketed cell written `x:y`."""
    if doubtful := re.search(
        r"[\d)][²³¹⁰-⁹]|\d[¼-¾⅐-⅞]", line
    ):  # normalising would join the digits
        raise GridlabError(f"Write the number with {doubtful[0]} in plain digits.")
    line = normalize("NFKC", line).partition("#")[0].lower()
    line = line.translate(str.maketrans("−–‐‒⁄′’‘“”", "----/'''\"\"", "\ufeff"))
    line = re.sub(r"-+>|=>|[⇝⇒⟶↝]", "→", line)
    if doubtful := _BRACKETED_NUMBER.search(line, 1):
        raise GridlabError(
            f"{doubtful[0]:.20} could be negative, as in accounts. Use a sign and no brackets."
        )
    line = _BRACKETED_CELL.sub(r" \1:\2 ", re.sub(r"'(\w+)'", r"\1", line)).replace(" @", "@")
    if doubtful := re.search(r"[\d.]*\d-(?![^\s,;|])", line):
        raise GridlabError(f"{doubtful[0]:.20} could be negative. Put the sign before the number.")
    if "," in line:
        line = re.sub(r"^ *<(?=.*> *+,? *+$)|> *+,? *+$", " ", line)
    return re.sub(r"[()\[\]{}⟨⟩]", " ", line).strip(" ")


def words(line: str, cells: bool) -> list[str]:
    """Split a plain line. A comma within a word marks decimals or, if there are any, `cells`."""
    # A sign belongs to the number after it, unless dashes join bare numbers, as in 11 - 12 - 13.
    if not re.fullmatch(r"(\d+ +- +)+\d*", line + " " * line.endswith("-")):
        line = _SPACED_SIGN.sub(r"\1", line)
    commas_divide = re.search(r"(?<![\d\s])\s*,|,\s*[^\d\s]|\d,\d+,\d|^\d\d(, ?\d\d)+$", line)
    if (commas_divide or not cells or line.count(", ") > 2) and not re.search(r"[\t;|&]", line):
        joined = rf"(?<=\"){_COMMA_INSIDE}(?=\")"
    else:
        joined = rf"(?!\d\d, ){_COMMA_INSIDE}(?!:)"
    return re.findall(f"{joined}|{_WORD_OR_SIGN}", line)
