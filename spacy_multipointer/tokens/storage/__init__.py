"""The records that hold trees in a Doc's user data, and how they are found again."""
