"""One background process per workspace, for callers that start afresh each time.

`client`, `address` and `lock` load only the standard library.
"""
