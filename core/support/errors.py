"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class GridlabError(ValueError):
    """Input that Gridlab cannot use. The message names the cause and the remedy."""


def unknown(what: str, given: object, known: Iterable[str]) -> GridlabError:
    """The error for a name that is not among `known`, with the likeliest correction."""
    names = list(known)
    close = get_close_matches(str(given).lower()[:80], names, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    choices = f" Choose from: {', '.join(names)}." if names else ""
    return GridlabError(f"Unknown {what} {given!r:.80}.{guess}{choices}")
