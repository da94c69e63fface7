"""Turns a checker's findings into PASS or HOLD. It never writes a file or asks a model."""
