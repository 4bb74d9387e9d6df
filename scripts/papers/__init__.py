"""The experiments of the papers: their corpora, splits and published figures."""
