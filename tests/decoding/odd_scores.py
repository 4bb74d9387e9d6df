"""Values that a search must survive, and must ignore where they mean nothing."""

import numpy as np

ODD_VALUES = np.array([np.nan, np.inf, -np.inf, 3e38, -3e38, 0], dtype=np.float32)


def spoil(rng, scores, where):
    """A copy with odd values in these places, read-only so that no search can change it."""
    spoiled = np.where(where, rng.choice(ODD_VALUES, scores.shape), scores.astype(np.float32))
    spoiled.flags.writeable = False
    return spoiled
