"""A stand-in for Hugging Face on a loopback port: point `HF_ENDPOINT` at its address."""

import hashlib
import json
import re
import threading

from tests.support.loopback import LoopbackServer, begin_reply


class ModelHub(LoopbackServer):
    """Serves `{repository: {path: bytes}}` and refuses every other name.

    Each of `faults` spoils one download, in order: "cut", "stall", "corrupt" or "no-ranges".
    """

    def __init__(self, repositories, faults=()):
        self.repositories = repositories
        self.faults = list(faults)
        self.downloads = []
        self.is_gated = False
        self.release = threading.Event()

    def __exit__(self, *error):
        self.release.set()
        super().__exit__(*error)

    def answer(self, handler):
        pattern = r"(?:/api/models)?/([^/]+/[^/]+)/(?:tree|resolve)/main/?(.*)"
        name, path = re.fullmatch(pattern, handler.path.removesuffix("?signed")).groups()
        if name not in self.repositories:
            begin_reply(handler, 403)
        elif path and not handler.path.endswith("?signed"):  # As the hub sends us to its storage.
            begin_reply(handler, 302, Location=f"{self.address}{handler.path}?signed")
        elif path:
            self._send_file(handler, path, self.repositories[name][path])
        else:
            begin_reply(handler)
            listing = [_entry(*file) for file in self.repositories[name].items()]
            if self.is_gated:
                listing = [entry | {"lfs": {"oid": "*" * 64}} for entry in listing]
            handler.wfile.write(json.dumps(listing).encode())

    def _send_file(self, handler, path, content):
        fault = self.faults.pop(0) if self.faults else None
        start = int(re.search(r"\d+", handler.headers.get("Range", "0"))[0])
        self.downloads.append((path, start))
        start = 0 if fault == "no-ranges" else start
        content = content[start:][::-1] if fault == "corrupt" else content[start:]
        begin_reply(handler, 206 if start else 200, Content_Length=len(content))
        handler.wfile.write(content[: len(content) // 2])
        if fault == "stall":
            self.release.wait()
        if fault != "cut":
            handler.wfile.write(content[len(content) // 2 :])


def _entry(path, content):
    git_name = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
    entry = {"type": "file", "path": path, "size": len(content), "oid": git_name}
    if not path.endswith(".json"):
        entry["lfs"] = {"oid": hashlib.sha256(content).hexdigest()}
    return entry
