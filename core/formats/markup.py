"""Text copied from a terminal, a LaTeX source or a program, without what only dresses it."""

import re

from gridlab.core.support.errors import GridlabError

QUOTED = r"""b?(?P<quote>["'])(?P<text>.*?)(?P=quote)"""
INNER_LIST = re.compile(r"\[([^\[\]]*)\]")

_PLAIN_SIGNS = str.maketrans(
    "│┃║─━═┌┬┐├┼┤└┴┘╔╦╗╠╬╣╚╩╝⬆⇑▲➡⇒▶►⬇⇓▼⬅⇐◀◄",
    "|||---" + "+" * 18 + "↑↑↑→→→→↓↓↓←←←←",
    "\ufe0f",  # asks for an emoji's colours
)
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()\[\]]*)\)")
_IS_LATEX = re.compile(r"\\(?:begin|end|hline|\w+rule|to|leadsto|\w+arrow)\b|& *\$|\\\\ *$", re.M)
_LATEX = {
    r"\\(?:to|leadsto|(?:long)?[rR]ightarrow)\b": "→",
    r"\\[lL]eftarrow\b": "←",
    r"\\[uU]parrow\b": "↑",
    r"\\[dD]ownarrow\b": "↓",
    r"\\(?:begin|end)\{.{0,200}\}|\\(?:hline|\w+rule)\b|\\\\|(?<!\\)\$": "",
    r"(?:\\(?:text|math)\w*|(?<=\))_)\{([^{}]*)\}|\\([#%$])": r" \1\2",
    "&": "\t",
}
_BEFORE_LISTS = re.compile(
    r"\s*+(?:(?:```|//|# ).*\n\s*+)*+"
    r"""(?:[\w.]++ *=\s*+|\{\s*["']\w+["'] *:\s*+|[A-Z][\w *]++:\s*+)*+"""
    r"(?P<call>[\w.]++\(\s*+(?=[\[(]))?(?=[\[({])"
)
_AFTER_LISTS = re.compile(r"dtype *=[^\s)]+|```")
_BRACKETS = dict(zip("(){}", "[][]", strict=True)) | {";": "],["}


def without_markup(text: str) -> str:
    """Every line keeps its number."""
    text = _NUMPY_SCALAR.sub(r"\1", _TERMINAL_COLOUR.sub("", text)).translate(_PLAIN_SIGNS)
    if _IS_LATEX.search(text):
        for markup, plain in _LATEX.items():
            text = re.sub(markup, plain, text)
    return text


def lists_in(text: str) -> str:
    """In square brackets, if `text` is a grid as Python, NumPy, JSON, Java or MATLAB writes one."""
    before = _BEFORE_LISTS.match(text)
    if not before:
        return ""
    lists = re.sub(
        rf"""{QUOTED}|[(){{}}]|;(?![\s`]*\Z)|(?P<note>(?<=[,\]"']) +(?:#|//) *\w\w[^\]\n]*)""",
        lambda found: "" if found["note"] else _BRACKETS.get(found[0], found[0]),
        _AFTER_LISTS.sub("", text[before.end() :]),
    )
    if re.fullmatch(r"(?:\s*+(?:\[[^\[\],]*+\] *+){2,}+)++\s*+", lists):  # a pair for each cell
        rows = INNER_LIST.sub(lambda cell: f"'{cell[1].strip()}',", lists).strip().split("\n")
        lists = "".join(f"[{row}]" for row in rows if row.strip())
    if "]" in lists and "=" not in lists and not INNER_LIST.sub("", lists).strip("[],; \t\n"):
        return lists
    if before["call"]:
        raise GridlabError(f"{before['call']:.40}…) is given more than a grid. Keep only the grid.")
    return ""
