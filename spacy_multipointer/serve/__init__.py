"""A local page to try the parser, search a corpus and correct its trees."""
