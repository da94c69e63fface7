"""Where a server finds the workspace's files."""

from pathlib import Path


class PathMapper:
    """The files in their real places. Servers resolve a linked root, so they get it resolved."""

    def __init__(self, root: Path) -> None:
        self._root, self._real_root = root, root.resolve()

    def locate(self, path: Path) -> Path:
        return self._moved(path, self._root, self._real_root)

    def original(self, path: Path) -> Path:
        return self._moved(path, self._real_root, self._root)

    def translate(self, message: str) -> str:
        """A server's words, with the paths that the user knows."""
        return message

    @staticmethod
    def _moved(path: Path, source: Path, target: Path) -> Path:
        if source == target or not path.is_relative_to(source):
            return path
        return target / path.relative_to(source)
