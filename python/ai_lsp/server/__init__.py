"""The language server that editors talk to.

Until `initialize` is answered, it imports only what that answer needs. The checkers, the pipeline,
the gate and HTTP are imported where they are first used.
"""
