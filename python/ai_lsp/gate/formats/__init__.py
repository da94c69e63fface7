"""A report, written out for people and for programs."""
