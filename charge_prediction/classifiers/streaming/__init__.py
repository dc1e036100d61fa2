"""A classifier that trains out of core."""
