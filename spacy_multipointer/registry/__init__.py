"""Every factory and registered name. spaCy imports these for each pipeline, so they stay lazy."""
