"""A small student, from text that a teacher has labelled."""
