"""Commands to copy, quoted for the shells of this computer."""

import re
import shlex
import sys
from collections.abc import Iterable

from gridlab.core.support.errors import GridlabError


def shell_command(words: Iterable[str]) -> str:
    """For a POSIX shell or, on Windows, for both cmd.exe and PowerShell."""
    return " ".join(map(_windows_word if sys.platform == "win32" else shlex.quote, words))


def runnable_command(words: Iterable[str]) -> str:
    """Like `shell_command`, but refuses a word that one of the shells would change or run."""
    words = list(words)
    for word in words if sys.platform == "win32" else ():
        # Within double quotes, the only ones that they share, each still expands some of these.
        if found := re.search(r'["“”„`\r\n]|\$(?=[\w({?^$:])|%.*%|!.*!|^$', word):
            raise GridlabError(
                f"No command can name {word!r:.60} in both cmd.exe and PowerShell, because of "
                f"the {found[0][:1] or 'empty text'} in it. Rename it."
            )
    return shell_command(words)


def _windows_word(word: str) -> str:
    # Unquoted, PowerShell makes a list at a comma, and splits a word like -a.b at its point.
    if re.fullmatch(r"--?[a-z][a-z-]*|-[\d.]+(e[-+]?\d+)?|[\w./\\][\w./\\:+=-]*", word):
        return word
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'
