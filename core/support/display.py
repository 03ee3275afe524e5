"""How worlds and results show themselves, although the code that draws them lies above them."""

from pkgutil import resolve_name
from typing import Any

VIEWS: dict[str, str] = {}
"""For each view, the `module:function` that makes it. The package fills this in when imported."""


def view(name: str, subject: object) -> Any:
    return resolve_name(VIEWS[name])(subject)
