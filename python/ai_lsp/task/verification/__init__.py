"""The baseline and the final verification.

The latter runs in a copy that the model never touches, and to which only the diff is applied.
So what is verified is what the user gets, whatever else the model's commands left behind.
"""
