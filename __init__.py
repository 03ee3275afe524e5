"""Gridlab: Markov decision processes and reinforcement learning on a grid."""

import lazy_loader

from gridlab.core.support.display import VIEWS as _VIEWS

# The stub beside this file lists the public names. Each is imported on first use, so that the
# window and the commands load only what they need.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_VIEWS.update(
    world_text="gridlab.core.formats.worlds.toml_writer:world_text",
    world_svg="gridlab.core.formats.display.svg:world_svg",
    result_text="gridlab.core.formats.display.text:result_text",
    result_svg="gridlab.core.formats.display.svg:result_svg",
)
