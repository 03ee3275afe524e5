"""The former home of `style`."""

from gridlab.app.board.style import BoardStyle as Look
from gridlab.app.board.style import faint, fill_round, mix, outline, pen

__all__ = ["Look", "faint", "fill_round", "mix", "outline", "pen"]
