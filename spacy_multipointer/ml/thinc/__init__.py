"""The networks as thinc models, for spaCy's configs."""
