"""Downloads from Hugging Face, or from the mirror that `HF_ENDPOINT` names.

A file gets its final name only once its checksum is right. Until then its bytes are kept under
that checksum, so a later try resumes them and can never mix two versions.
"""

import asyncio
import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote

import httpx2

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.connections import cause_of, network_options

_REFUSALS = {401, 403, 404, 410, 451}
_TIMEOUT = httpx2.Timeout(120, connect=15)


class RefusedError(ModelError):
    """The hub answered that it will not give us this model, so trying again is no use."""


@dataclass(frozen=True)
class HubFile:
    path: str
    size: int
    checksum: str
    # Large files are listed by their SHA-256, small ones by their Git object name.
    is_large: bool


class Repository:
    """One model's files on the hub."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")

    async def files(self) -> list[HubFile]:
        try:
            async with self._client() as client:
                response = await client.get(f"/api/models/{self.name}/tree/main")
            self._check(response)
            return [_listed(entry) for entry in response.json() if entry["type"] == "file"]
        except OSError as error:
            raise self._failure(f"the certificates cannot be read ({error.strerror})") from error
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise self._failure(cause_of(error)) from error
        except (ValueError, LookupError, TypeError) as error:
            raise self._failure("the answer is not a list of files") from error

    async def fetch(self, file: HubFile, folder: Path, report: Callable[[int], None]) -> Path:
        """Puts the file into `folder`, and reports how many of its bytes are there so far."""
        target = folder / file.path
        if target.exists() and await asyncio.to_thread(_is_intact, target, file):
            return target
        part = partial_path(file, folder)
        part.touch()
        if part.stat().st_size < file.size:
            try:
                await self._resume(file, part, report)
            except httpx2.HTTPError as error:
                raise self._failure(cause_of(error)) from error
        if part.stat().st_size < file.size:
            raise self._failure(f"{file.path} ended early")
        if not await asyncio.to_thread(_is_intact, part, file):
            part.unlink()
            raise ModelError(
                f"{file.path} of {self.name} arrived damaged (wrong checksum) and was discarded. "
                "Run `ai-lsp setup` to fetch it again."
            )
        return part.replace(target)

    async def _resume(self, file: HubFile, part: Path, report: Callable[[int], None]) -> None:
        url = f"/{self.name}/resolve/main/{quote(file.path)}"
        headers = {"Accept-Encoding": "identity"}
        if present := part.stat().st_size:
            headers["Range"] = f"bytes={present}-"
        async with self._client() as client, client.stream("GET", url, headers=headers) as response:
            self._check(response)
            resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
            with part.open("ab" if resumed else "wb") as output:
                async for chunk in response.aiter_bytes():
                    output.write(chunk)
                    if output.tell() > file.size:
                        return
                    report(output.tell())

    def _client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            base_url=self._endpoint,
            follow_redirects=True,
            timeout=_TIMEOUT,
            **network_options(self._endpoint),
        )

    def _check(self, response: httpx2.Response) -> None:
        status = f"HTTP {response.status_code}"
        if response.status_code in _REFUSALS:
            raise RefusedError(
                f"{self._endpoint} refused {self.name} ({status}): "
                "the name is wrong, or the model is private or blocked."
            )
        if not response.is_success:
            raise self._failure(status)

    def _failure(self, cause: str) -> ModelError:
        return ModelError(
            f"The download of {self.name} from {self._endpoint} failed: {cause}. "
            "Run `ai-lsp setup` to resume it."
        )


def partial_path(file: HubFile, folder: Path) -> Path:
    return folder / f"{file.checksum}.part"


def _listed(entry: dict[str, object]) -> HubFile:
    large = entry.get("lfs")
    checksum = str(large["oid"] if isinstance(large, dict) else entry["oid"])
    path = str(entry["path"])
    if set(checksum) == {"*"}:  # The hub lists a gated model's files, but hides their checksums.
        raise RefusedError(f"{path} is gated. Download it yourself, and set `model` to its path.")
    # Both become file names here, so neither may point into another folder.
    if not checksum.isalnum() or Path(path).name != path:
        raise ValueError(path)
    return HubFile(path, int(str(entry["size"])), checksum, is_large=isinstance(large, dict))


def _is_intact(path: Path, file: HubFile) -> bool:
    digest = hashlib.sha256() if file.is_large else hashlib.sha1(b"blob %d\0" % file.size)
    with path.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest() == file.checksum
