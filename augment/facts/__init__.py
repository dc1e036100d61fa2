"""The fact guard: finds what a rewrite must keep, cuts court formulas, and checks the result."""
