"""Finds a project's tests, runs them, and reads each one's result.

Results come from reporters inside the runners, through files: nothing that a test prints counts.
"""
