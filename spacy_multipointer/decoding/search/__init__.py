"""The search algorithms, which know nothing of labels: spanning trees, charts and beams."""
