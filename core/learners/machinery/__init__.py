"""What the learners share: the episode loop, exploration, traces and models."""
