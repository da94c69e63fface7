"""Stands in for what Wine 8 lacks. Each Python process under Wine runs it as it starts."""

import _winapi
import os


def _copy_for_junction(target, place):
    import shutil

    shutil.copytree(target, place, copy_function=os.link)


_winapi.CreateJunction = _copy_for_junction
del _winapi.CopyFile2  # Wine aborts at it, and `shutil` copies by hand where it is missing.
