"""The components of the reordering recipe: the reorderer and the continuous parsers."""
