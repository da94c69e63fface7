"""Texts, hunks in Codex's patch format, and what the hunks make of the texts."""

HUNKS = [
    ("a\nb\n", "-a\n+x", "x\nb\n"),
    ("f\nx\ng\nx\n", "@@ g\n-x\n+y", "f\nx\ng\ny\n"),
    ("x\nx\n", "@@\n-x\n+y\n*** End of File", "x\ny\n"),
    ("x\nx\n", "@@\n-x\n+1\n@@\n-x\n+2", "1\n2\n"),
    ("a\nb\n", "@@ a\n+z", "a\nb\nz\n"),
    ("a\n\nb\n", "@@\n a\n\n-b\n+c\n", "a\n\nc\n"),
    ("  a \n“b”\n", '@@\n a\n-"b"\n+c', "  a \nc\n"),
    (" a\na\n", "@@\n-a\n+b", " a\nb\n"),
    ("a\r\nb", "@@\r\n-a\r\n+x\r", "x\r\nb\r\n"),
    ("a\fb\nc\n", "@@\n-c\n+*** End Patch", "a\fb\n*** End Patch\n"),
    ("*** Add File: b\nc\n", "@@\n *** Add File: b\n-c", "*** Add File: b\n"),
]
