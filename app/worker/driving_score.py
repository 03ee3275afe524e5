"""How a person's driving compares with the best policy."""

import math
from dataclasses import dataclass, replace

from gridlab.core.analysis.quality import action_cost
from gridlab.core.mdp.results import Solution
from gridlab.core.world.move import Move
from gridlab.core.world.situations import State


@dataclass(frozen=True)
class DrivingScore:
    moves: int = 0
    """In this episode."""
    earned: float = 0.0
    """This episode's discounted return so far."""
    par: float = math.nan
    """What the best policy earns on average from where this episode began."""
    last_move: Move | None = None
    last_cost: float = 0.0
    """What the last choice gave up, in expectation, against the best action."""
    episodes: int = 0
    last_return: float = math.nan
    total_return: float = 0.0
    total_par: float = 0.0

    def after(self, move: Move, best: Solution, episode_over: bool) -> "DrivingScore":
        origin = State._make(move.origin + move.before)
        score = replace(
            self,
            moves=self.moves + 1,
            earned=self.earned + best.world.discount**self.moves * move.reward,
            par=self.par if self.moves else best.utility(origin),
        )
        if move.action is not None:
            cost = action_cost(best, origin, move.action)
            score = replace(score, last_move=move, last_cost=cost)
        if not episode_over:
            return score
        return replace(
            score,
            moves=0,
            earned=0.0,
            episodes=self.episodes + 1,
            last_return=score.earned,
            total_return=self.total_return + score.earned,
            total_par=self.total_par + score.par,
        )
