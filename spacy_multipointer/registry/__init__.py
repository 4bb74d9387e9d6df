"""Every factory and registered name. The manual describes their settings.

spaCy imports these modules for every pipeline, so each function imports what it needs itself.
"""

from . import architectures, decoders, factories, reordering, scorers, training
