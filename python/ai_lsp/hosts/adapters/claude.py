"""Claude Code."""

from ai_lsp.hosts.adapters import tools
from ai_lsp.hosts.adapters.base import COMMENTS, Host, Json, nested_entry, non_empty
from ai_lsp.hosts.events import Answer, HookEvent

EVENTS = {
    "SessionStart": HookEvent.START,
    "UserPromptSubmit": HookEvent.PROMPT,
    "PreToolUse": HookEvent.BEFORE_TOOL,
    "PostToolUse": HookEvent.AFTER_TOOL,
    "Stop": HookEvent.STOP,
}


def reply(event: HookEvent, answer: Answer) -> Json | None:
    fields = non_empty(systemMessage=answer.notice)
    if answer.refusal and event is HookEvent.BEFORE_TOOL:
        fields["hookSpecificOutput"] = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": answer.refusal,
        }
    elif answer.refusal:
        fields |= {"decision": "block", "reason": answer.refusal}
    elif answer.advice:
        fields["hookSpecificOutput"] = {
            "hookEventName": "PostToolUse",
            "additionalContext": answer.advice,
        }
    return fields or None


HOST = Host(
    name="claude",
    title="Claude Code",
    settings_file=".claude/settings.json",
    events=EVENTS,
    tools={
        "Write": tools.write,
        "Edit": tools.replace,
        "MultiEdit": tools.replace_several,
        "NotebookEdit": tools.edit_cell,
        "Read": tools.read,
        "Bash": tools.shell,
        "PowerShell": tools.shell,
    },
    reply=reply,
    entry=nested_entry,
    next_step="Start a new session of Claude Code in this folder.",
    project_variable="CLAUDE_PROJECT_DIR",
    personal_file=".claude/settings.local.json",
    follows_shell=True,
    unsupported_syntax=(COMMENTS,),
)
