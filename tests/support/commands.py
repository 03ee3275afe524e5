"""Commands that Gridlab gives users to copy."""

import shlex
import sys


def words_of(command):
    """As this computer's shell would split it. On Windows, a backslash is part of a path."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""
    return list(lexer)
