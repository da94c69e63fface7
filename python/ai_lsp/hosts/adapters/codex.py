"""Codex. It speaks Claude Code's dialect, but fails a hook, and goes on, at any unknown key."""

from ai_lsp.hosts.adapters import claude, tools
from ai_lsp.hosts.adapters.base import BYTE_ORDER_MARK, COMMENTS, Host, nested_entry

HOST = Host(
    name="codex",
    title="Codex",
    settings_file=".codex/hooks.json",
    events=claude.EVENTS,
    tools={"apply_patch": tools.patch, "Bash": tools.shell},
    reply=claude.reply,
    entry=nested_entry,
    next_step="Start Codex in this folder, trust the folder, and trust the new hooks in /hooks. "
    "Until then Codex does not run them.",
    reports_reads=False,
    unsupported_syntax=(COMMENTS, BYTE_ORDER_MARK),
)
