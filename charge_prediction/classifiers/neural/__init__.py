"""Neural classifiers: two kinds of encoder, and one training loop for every method."""
