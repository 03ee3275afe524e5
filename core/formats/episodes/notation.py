"""The words of a given episode: cells, actions and rewards as exams and spreadsheets write them."""

import re
from collections.abc import Mapping
from unicodedata import normalize

from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import ACTIONS, XY
from gridlab.core.world.spelling import ACTION_NAMES, ACTION_SIGNS

EXIT_WORD = "exit"
END_WORDS = frozenset({"end", "x", "t", "terminal", "done", "none", "null", "nan", "-", "—", "∅"})

ACTION_WORDS: Mapping[str, int | None] = {EXIT_WORD: None, **ACTION_NAMES, **ACTION_SIGNS}

_BRACKETED_CELL = re.compile(r"[(\[] *(\d++)(?: *+[,;] *+| ++)(\d++) *+[)\]]")
_BRACKETED_NUMBER = re.compile(r"\((?:\d+(?:\.\d+)?|0,\d\d+)\)")
_WORD_OR_SIGN = (
    r"\d+:\d+|[^\W\d][\w']*|[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?:/\d+)?|[^\s,;|&\"']"
)
_COMMA_INSIDE = r"[-+]?\d+, ?\d+(?![\d.])"


def plain(line: str) -> str:
    """`line` in lower case, without a comment, and with each bracketed cell written `x:y`."""
    line = normalize("NFKC", line).partition("#")[0].lower().replace("->", "→")
    line = line.translate(str.maketrans("−–′’‘“”", "--'''\"\"", "\ufeff"))
    if doubtful := _BRACKETED_NUMBER.search(line, 1):
        raise GridlabError(
            f"{doubtful[0]:.20} could be negative, as in accounts. Use a sign and no brackets."
        )
    line = _BRACKETED_CELL.sub(r" \1:\2 ", re.sub(r"'(\w+)'", r"\1", line))
    if "," in line:
        line = re.sub(r"^ *<(?=.*> *+,? *+$)|> *+,? *+$", " ", line)
    return re.sub(r"[()\[\]{}⟨⟩]", " ", line).strip(" ")


def words(line: str) -> list[str]:
    """Split a plain line. A comma within a word marks either a cell or decimals."""
    commas_divide = re.search(r"(?<![\d\s])\s*,|,\s*[^\d\s]|\d,\d+,\d|^\d\d(, ?\d\d)+$", line)
    if commas_divide and not re.search(r"[\t;|&]", line):
        joined = rf"(?<=\"){_COMMA_INSIDE}(?=\")"
    else:
        joined = rf"(?!\d\d, ){_COMMA_INSIDE}(?!:)"
    return re.findall(f"{joined}|{_WORD_OR_SIGN}", line)


def as_cell(word: str, names: Mapping[str, XY]) -> XY | None:
    if word in names:
        return names[word]
    match = re.fullmatch(r"(\d{1,9})[:,] ?(\d{1,9})|([1-9])([1-9])", word)
    return (int(match[1] or match[3]), int(match[2] or match[4])) if match else None


def cell(word: str, names: Mapping[str, XY]) -> XY:
    at = as_cell(word, names)
    if at is None:
        naming = f" To use a name, first add a line such as: {word[:20].upper()} = (2,3)"
        raise GridlabError(
            f"{word!r:.40} is not a cell. Write (x,y), from (1,1) at the bottom left."
            + (naming if word.isidentifier() else "")
        )
    return at


def action(word: str) -> int | None:
    """None for the exit."""
    if word in ("0", "1", "2", "3"):
        return int(word)
    if word not in ACTION_WORDS:
        raise GridlabError(f"{word!r:.40} is not an action. Write {', '.join(ACTIONS)} or exit.")
    return ACTION_WORDS[word]
