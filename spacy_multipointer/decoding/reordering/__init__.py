"""The decoders of the reordering recipe: word orders, and continuous trees over them."""
