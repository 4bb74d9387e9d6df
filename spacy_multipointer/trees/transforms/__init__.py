"""Changes to trees, each beside its inverse."""
