"""How learners choose their actions."""
