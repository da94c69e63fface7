"""Claude Code."""

from ai_lsp.hosts.adapters import tools
from ai_lsp.hosts.adapters.base import COMMENTS, Host, Json, filled, nested_entry
from ai_lsp.hosts.events import Answer, Moment

EVENTS = {
    "SessionStart": Moment.START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "Stop": Moment.STOP,
}


def reply(moment: Moment, answer: Answer) -> Json | None:
    fields = filled(systemMessage=answer.notice)
    if answer.refusal and moment is Moment.BEFORE_TOOL:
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
        "Read": tools.read,
        "Bash": tools.shell,
        "PowerShell": tools.shell,
    },
    reply=reply,
    entry=nested_entry,
    next_step="Start a new session of Claude Code in this folder.",
    project_variable="CLAUDE_PROJECT_DIR",
    uses_powershell=False,
    unsupported_syntax=(COMMENTS,),
)
