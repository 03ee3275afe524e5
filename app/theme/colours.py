"""The colours of the light and dark themes."""

import tomllib
from dataclasses import dataclass
from functools import cache

from gridlab.core.support.assets import ASSETS


@dataclass(frozen=True)
class Theme:
    """Colours as `#rrggbb`. The cells use `core/formats/display/colour_scale.py`."""

    dark: bool
    canvas: str
    panel: str
    control: str
    hover: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    highlight: str
    danger: str
    series: tuple[str, ...]
    """For curves, and for the cells or methods that they belong to."""


@cache
def load_theme(name: str) -> Theme:
    """`"dark"` or `"light"`. Exports use the light one."""
    colours = tomllib.loads((ASSETS / "theme" / f"{name}.toml").read_text("utf-8"))
    return Theme(**{**colours, "series": tuple(colours["series"])})
