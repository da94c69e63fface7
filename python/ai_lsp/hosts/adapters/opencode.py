"""OpenCode. It has plugins instead of hooks, so `opencode.js` calls the hook for it."""

from ai_lsp.hosts.adapters import tools
from ai_lsp.hosts.adapters.base import Host, Json, non_empty
from ai_lsp.hosts.events import HookEvent


def _normalize(payload: Json) -> Json:
    return {"tool_name": payload.get("tool"), "tool_input": payload.get("args"), **payload}


HOST = Host(
    name="opencode",
    title="OpenCode",
    settings_file=".opencode/plugins/ai-lsp.js",
    personal_file=".opencode/plugins/ai-lsp.js",
    events={
        "chat.message": HookEvent.PROMPT,
        "tool.execute.before": HookEvent.BEFORE_TOOL,
        "tool.execute.after": HookEvent.AFTER_TOOL,
        "session.idle": HookEvent.STOP,
    },
    tools={
        "write": tools.write,
        "edit": tools.replace,
        "multiedit": tools.replace_several,
        "apply_patch": tools.patch,
        "read": tools.read,
        "bash": tools.shell,
    },
    reply=lambda event, answer: non_empty(**answer._asdict()),
    entry=None,
    next_step="Start OpenCode again in this folder.",
    normalize=_normalize,
)
