"""Where a service is, and which key it gets.

A stored key belongs to one provider at one origin. A key in the environment belongs to one
provider, and follows it to a proxy, but never to another hosted service.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx2

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.connections import is_loopback
from ai_lsp.models.services.faults import KEY_ADVICE
from ai_lsp.models.services.table import PROVIDERS, ProviderInfo
from ai_lsp.settings.schema import Provider

_PASTED_ENDING = re.compile(
    r"/((chat/|fim/)?completions|infill|completion|api/generate|messages|responses)$"
)
# These services keep their own endpoints beside /v1, and people paste either.
_OWN_PATHS = {"llama-server": "", "ollama": "/api", "deepseek": "/beta"}
_HOST = re.compile(r"[\w.:-]+")
_OLLAMA_CLOUD = re.compile(r"[:-]cloud$")


def key_slot(provider: Provider, base_url: str) -> str:
    """The name under which a key is stored. Raises `ModelError` for an unusable address."""
    return f"{provider}@{Endpoint(provider, base_url).origin}"


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    base_url: str
    model: str = ""
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    sends_key: bool = True

    @property
    def facts(self) -> ProviderInfo:
        return PROVIDERS[self.provider]

    @property
    def description(self) -> str:
        return f"{self.model or 'The model'} at {self.host}"

    @property
    def host(self) -> str:
        try:
            return self._url.netloc.decode()
        except ModelError:
            return "no usable address"

    @property
    def origin(self) -> str:
        return f"{self._url.scheme}://{self.host}"

    @property
    def is_remote(self) -> bool:
        if self.facts.needs_key or _OLLAMA_CLOUD.search(self.model):
            return True
        try:
            return not is_loopback(self.origin)
        except ModelError:
            return True

    def url(self, path: str) -> str:
        """The address of an endpoint of OpenAI's protocol."""
        usual = httpx2.URL(self.facts.address or "/v1").path.rstrip("/")
        return self.origin + (self._path or usual) + path

    def own_url(self, path: str) -> str:
        """The address of an endpoint of the service's own protocol."""
        return self.origin + self._path.removesuffix("/v1") + path

    def key(self) -> str:
        """The key to send, read anew each time so that one just stored counts at once."""
        if not self.sends_key:
            return ""
        key = self.keys.get(key_slot(self.provider, self.base_url)) or self._environment_key()
        key = key.strip()
        if not (key.isascii() and key.isprintable()):
            raise ModelError(f"The key for {self.host} holds characters that no key can have.")
        if not key and self.facts.needs_key and self.host == Endpoint(self.provider, "").host:
            raise ModelError(f"{self.facts.title} needs a key. {self.key_advice}.")
        return key

    def headers(self) -> dict[str, str]:
        """The key, where this service reads it, and what else it wants in each request."""
        key = self.key()
        if self.provider != "anthropic":
            return {"Authorization": f"Bearer {key}"} if key else {}
        headers = {
            "x-api-key": key,
            "anthropic-version": "2023-06-01",
            # Needed with a key that belongs to no one workspace.
            "anthropic-workspace-id": os.environ.get("ANTHROPIC_WORKSPACE_ID", "").strip(),
        }
        return {name: value for name, value in headers.items() if value}

    def every_key(self) -> list[str]:
        """All known keys, other services' too: none of them may be quoted or put in a prompt."""
        names = {name for facts in PROVIDERS.values() for name in facts.key_variables}
        keys = [*self.keys.values(), *(os.environ.get(name, "") for name in names)]
        return [key.strip() for key in keys if key.strip()]

    @property
    def key_advice(self) -> str:
        return f"{KEY_ADVICE}, or set {' or '.join(self.facts.key_variables)}"

    def _environment_key(self) -> str:
        hosted = (name for name, facts in PROVIDERS.items() if facts.needs_key)
        owner = next((name for name in hosted if Endpoint(name, "").host == self.host), None)
        if self.facts.needs_key and owner not in (None, self.provider):
            return ""
        names = self.facts.key_variables
        if self.host.startswith("codestral."):  # That host has keys of its own.
            names = names[::-1]
        return next(filter(None, map(os.environ.get, names)), "")

    @property
    def _path(self) -> str:
        path = _PASTED_ENDING.sub("", self._url.path.rstrip("/"))
        if self.provider not in _OWN_PATHS:
            return path
        root = path.removesuffix(_OWN_PATHS[self.provider])
        return root if self.provider == "deepseek" else root.removesuffix("/v1") + "/v1"

    @property
    def _url(self) -> httpx2.URL:
        try:
            url = httpx2.URL(self.base_url.strip() or self.facts.address)
        except (ValueError, httpx2.InvalidURL):
            url = httpx2.URL()
        has_host = _HOST.fullmatch(url.host) and (url.port or 0) < 2**16
        if url.scheme not in ("http", "https") or not has_host:
            example = self.facts.address or "http://localhost:8080/v1"
            raise ModelError(f"The provider {self.provider} needs a base URL such as {example}.")
        if url.userinfo:
            raise ModelError(f"A base URL is no place for a password or a key. {self.key_advice}.")
        return url
