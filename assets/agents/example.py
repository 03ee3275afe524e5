"""An agent to copy and change. Watch it with: gridlab 4x3 --agent example.py"""


class MyAgent:
    """Q-learning in plain Python."""

    def __init__(self, gamma, rng, actions_in, alpha=0.1, epsilon=0.2):
        self.gamma, self.rng, self.alpha, self.epsilon = gamma, rng, alpha, epsilon
        self.actions_in = actions_in
        self.q = {}

    def act(self, s):
        """Choose an action's number: on most grids, 0 (up), 1 (right), 2 (down) or 3 (left)."""
        q = self.q_values(s)
        if self.rng.random() < self.epsilon:
            return self.rng.randrange(len(q))
        best = max(q)
        return self.rng.choice([a for a in range(len(q)) if q[a] == best])

    def learn(self, s, a, r, s_next, ended):
        target = r if ended else r + self.gamma * max(self.q_values(s_next))
        q = self.q_values(s)
        q[a] += self.alpha * (target - q[a])

    def q_values(self, s):
        """Optional for an agent: what the board and the plots show."""
        if s not in self.q:
            self.q[s] = [0.0] * len(self.actions_in(s))
        return self.q[s]
