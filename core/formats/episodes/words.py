"""Splitting a line of a given episode into words, as exams and spreadsheets write them."""

import re
from unicodedata import normalize

from gridlab.core.formats.markup import without_markup
from gridlab.core.formats.sheets import whole_text
from gridlab.core.support.errors import GridlabError

_BRACKETED_CELL = re.compile(r"[(\[] *(\d++)(?: *+[,;] *+| ++)(\d++) *+[)\]]")
_BRACKETED_NUMBER = re.compile(r"\((?:\d+(?:\.\d+)?|0,\d\d+)\)")
_SPACED_SIGN = re.compile(r"(?<![-+])([-+]) +(?=\.?\d)(?!\d+:)")
_WORD_OR_SIGN = (
    r"\d+:\d+(?:@\d+)?|[^\W\d][\w']*(?:-[a-z]{2,})?"
    r"|[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?:/\d+)?|[^\s,;|&\"']"
)
_REWARD_BEFORE_ACTION = re.compile(
    r"(\d+:\d+)[ →]++((?:[-+] *)?\d*\.?\d+)[ /→]+(up|right|down|left)(?=[ →]+\d+:)"
)
COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]).*")
"""A spreadsheet's error, such as `#REF!`, is none."""
_PLAIN_SIGNS = str.maketrans("−–‐‒⁄′’‘“”", "----/'''\"\"", "\ufeff")
_JOINED_BY_NORMALISING = r"[\d)][²³¹⁰-⁹]|\d[¼-¾⅐-⅞]"
_COMMA_INSIDE = r"[-+]?\d+, ?\d+(?![\d.])"


def plain(line: str) -> str:
    """`line` in lower case, without a comment, and with each bracketed cell written `x:y`."""
    line = without_markup(line)
    if doubtful := re.search(_JOINED_BY_NORMALISING, line):
        raise GridlabError(f"Write the number with {doubtful[0]} in plain digits.")
    line = COMMENT.sub("", normalize("NFKC", line)).lower().translate(_PLAIN_SIGNS)
    line = re.sub(r"(?<=\)) *-+ *([a-z]+) *-+>? *(?=\()", r" \1 ", line)  # (1,1) --up--> (1,2)
    line = re.sub(r"(?<!-)-+>|=>|[⇝⟶↝]", "→", re.sub(r"— *(?=\.?\d)", "-", line))
    line = re.sub(r"(?<=[\d)]) +\. *$", "", line)  # the full stop of a sentence
    if doubtful := _BRACKETED_NUMBER.search(line, 1):
        raise GridlabError(
            f"{doubtful[0]:.20} could be negative, as in accounts. Use a sign and no brackets."
        )
    line = _BRACKETED_CELL.sub(r" \1:\2 ", re.sub(r"'(\w+)'", r"\1", line)).replace(" @", "@")
    if doubtful := re.search(r"[\d.]*\d-(?![^\s,;|])", line):
        raise GridlabError(f"{doubtful[0]:.20} could be negative. Put the sign before the number.")
    if _REWARD_BEFORE_ACTION.match(line.lstrip()):
        line = _REWARD_BEFORE_ACTION.sub(r"\1 \3 \2", line)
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
    found = re.findall(f"{joined}|{_WORD_OR_SIGN}", line)
    # No line begins with a reward, so this is a row of an array that holds only floats.
    return [*map(whole_text, found)] if re.match(r"\d+\.0+(?!\d)", line) else found
