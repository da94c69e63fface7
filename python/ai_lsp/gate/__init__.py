"""Turns findings into PASS or HOLD. It never writes in the workspace or asks a model."""
