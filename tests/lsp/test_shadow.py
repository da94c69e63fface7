from pathlib import PureWindowsPath

import pytest

from ai_lsp.lsp.temp_workspace import extended


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("C:/Temp/a.py", r"\\?\C:\Temp\a.py"),
        (r"\\host\share\a.py", r"\\?\UNC\host\share\a.py"),
        (r"\\?\C:\a.py", r"\\?\C:\a.py"),
    ],
)
def test_a_windows_path_is_freed_of_its_limit(path, expected):
    assert extended(PureWindowsPath(path)) == expected
