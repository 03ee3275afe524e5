from .app.figures.api import save_board, save_gif, save_plot
from .core.analysis.bellman import explain
from .core.analysis.breakpoints import breakpoints
from .core.analysis.quality import action_cost, largest_error, policy_loss, policy_quality
from .core.analysis.score import policy_score
from .core.analysis.sequence import follow_actions
from .core.api import evaluate, learn, resume, solve
from .core.experiment.agents import load_agents
from .core.experiment.compare import compare
from .core.experiment.comparison import Comparison
from .core.experiment.files import export_comparison
from .core.formats.exports.files import export_policy
from .core.formats.exports.recipe import Recipe
from .core.formats.maps.reading import UnclearMap, frozen_lake
from .core.formats.policies.initial import read_values
from .core.formats.policies.reading import read_policy
from .core.formats.tables.arrays import from_arrays, from_gymnasium
from .core.formats.workspaces.files import Workspace, read_workspace, write_workspace
from .core.formats.worlds.builtin import builtin_names
from .core.formats.worlds.files import load, parse, save
from .core.gym import make_env
from .core.learners.agents.agent import AgentError, load_agent
from .core.learners.machinery.crowd import Crowd
from .core.mdp.policy import Policy
from .core.mdp.results import Learned, Result, Solution, Verdict
from .core.mdp.spelling import parse_actions
from .core.mdp.table import Table
from .core.support.errors import GridlabError
from .core.world.cell import Cell
from .core.world.generators import generate
from .core.world.situations import State
from .core.world.world import Slip, World

__all__ = [
    "AgentError",
    "Cell",
    "Comparison",
    "Crowd",
    "GridlabError",
    "Learned",
    "Policy",
    "Recipe",
    "Result",
    "Slip",
    "Solution",
    "State",
    "Table",
    "UnclearMap",
    "Verdict",
    "Workspace",
    "World",
    "action_cost",
    "breakpoints",
    "builtin_names",
    "compare",
    "evaluate",
    "explain",
    "export_comparison",
    "export_policy",
    "follow_actions",
    "from_arrays",
    "from_gymnasium",
    "frozen_lake",
    "generate",
    "largest_error",
    "learn",
    "load",
    "load_agent",
    "load_agents",
    "make_env",
    "parse",
    "parse_actions",
    "policy_loss",
    "policy_quality",
    "policy_score",
    "read_policy",
    "read_values",
    "read_workspace",
    "resume",
    "save",
    "save_board",
    "save_gif",
    "save_plot",
    "solve",
    "write_workspace",
]
