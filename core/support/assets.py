"""Where the files that ship with Gridlab are."""

from pathlib import Path

ASSETS = Path(__file__).parents[2] / "assets"
