"""The hosts that we support, and which of them sent a payload."""

from ai_lsp.hosts.adapters import claude, codex, copilot, cursor, gemini, opencode
from ai_lsp.hosts.adapters.base import Host, Json

HOSTS: dict[str, Host] = {
    adapter.HOST.name: adapter.HOST
    for adapter in (claude, codex, gemini, copilot, cursor, opencode)
}


def real_host(named: Host, payload: Json) -> Host:
    """The sender. Cursor, VS Code and Copilot CLI also run the hooks of Claude Code."""
    if named is claude.HOST:
        if "cursor_version" in payload or "conversation_id" in payload:
            return cursor.HOST
        if "timestamp" in payload and "permission_mode" not in payload:
            return copilot.HOST
    return named
