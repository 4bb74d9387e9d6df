"""Making the two trees of a sentence agree."""
