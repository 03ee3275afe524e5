"""Text that `print` can always write."""

import sys
import unicodedata

_STAND_INS = dict(zip("↑→↓←↗↘↙↖−–×′·", "^>v</\\/\\--x'.", strict=True)) | {
    "±": "+/-",
    "≤": "<=",
    "≥": ">=",
    "∞": "inf",
    "Σ": "sum",
}


def printable(text: str) -> str:
    """`text`, with a stand-in for each sign that standard output cannot encode.

    A pipe on Windows has a code page with no arrows and no Greek, so every `__str__` and
    `__repr__` that may have them ends with this. Elsewhere it changes nothing.
    """
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    missing = [sign for sign in set(text) if not sign.encode(encoding, "ignore")]
    return text.translate({ord(sign): _stand_in(sign) for sign in missing})


def _stand_in(sign: str) -> str:
    name = unicodedata.name(sign, "")
    if name.startswith("GREEK SMALL LETTER"):
        return name.split()[-1].lower()
    unadorned = unicodedata.normalize("NFKD", sign).encode("ascii", "ignore").decode()
    return _STAND_INS.get(sign) or unadorned or "?"
