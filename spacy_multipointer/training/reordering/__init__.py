"""What the reordering recipe's components learn from, and how they are scored."""
