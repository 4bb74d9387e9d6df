"""The pipeline components. spaCy imports `factories` and `registry`, which import the rest late."""
