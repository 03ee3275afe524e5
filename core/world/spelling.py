"""The ways in which people write actions."""

from gridlab.core.world.cell import ACTIONS, ARROWS

COMPASS_LETTERS = ("n", "e", "s", "w")
ALPHABETS = ("urdl", COMPASS_LETTERS, ARROWS, "^>v<")
ACTION_SIGNS = {sign: a for signs in ALPHABETS for a, sign in enumerate(signs)}
ACTION_NAMES = {
    name: a
    for names in (ACTIONS, ("north", "east", "south", "west"))
    for a, name in enumerate(names)
}

ARROW_TEXTS = tuple("".join(ARROWS[a] for a in range(4) if bits >> a & 1) for bits in range(16))
ARROW_WORDS = tuple(" ".join(ACTIONS[a] for a in range(4) if bits >> a & 1) for bits in range(16))
"""These two are indexed by arrow bits."""
