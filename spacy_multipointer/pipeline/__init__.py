"""The pipeline components. spaCy imports `registry`, which imports these only when needed."""
