# shellcheck shell=sh
# Written by `ai-lsp connect --shared`, to be committed. Coding agents run it around each step, and
# it hands the step to this machine's AI LSP. Their settings start it through git, which brings a
# shell to every system.

unset GIT_CONFIG_PARAMETERS GIT_DIR GIT_PREFIX GIT_WORK_TREE

# A personal connection gets the same events.
if [ "$2" = claude ] && grep -qs ' hook claude"' .claude/settings.local.json; then
  cat >/dev/null
  echo '{}'
  exit 0
fi

# The extension keeps a launcher in its data folder.
launcher=bin/ai-lsp
case $(uname) in
  Darwin) data="$HOME/Library/Application Support" ;;
  *_NT*) data=$LOCALAPPDATA launcher=bin/ai-lsp.cmd ;;
  *) data=${XDG_DATA_HOME:-$HOME/.local/share} ;;
esac
for program in "${AI_LSP_HOME:-$data/ai-lsp}/$launcher" "$(command -v ai-lsp)"; do
  [ -f "$program" ] && "$program" "$@" && exit 0
done

# Without AI LSP, say so as a session starts, and let every step through.
notice='This project checks edits with AI LSP, which is not installed here, so nothing is checked.'
notice="$notice Install its editor extension or the ai-lsp command."
case $2:$(cat) in
  copilot:*'"SessionStart"'*)
    if [ -n "$COPILOT_CLI" ]; then
      printf '{"type": "progress", "message": "%s"}\n{}\n' "$notice"
    else
      printf '{"systemMessage": "%s"}\n' "$notice"
    fi
    ;;
  *'"SessionStart"'*) printf '{"systemMessage": "%s"}\n' "$notice" ;;
  *'"sessionStart"'*) printf '{"user_message": "%s", "additional_context": "%s"}\n' "$notice" "$notice" ;;
  *'"beforeSubmitPrompt"'*) echo '{"continue": true}' ;;
  opencode:*) printf '{"absent": "%s"}\n' "$notice" ;;
  *) echo '{}' ;;
esac
