"""Models that learners estimate, and how they plan in them."""
