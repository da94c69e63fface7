"""Our own requests: plain JSON in and out, and a user's failure as an error with its message."""

from collections.abc import Awaitable, Callable
from typing import Any

from pygls.exceptions import JsonRpcException

from ai_lsp.domain.errors import AiLspError
from ai_lsp.server.editor import Editor

Params = dict[str, Any]
Handler = Callable[[Params], Awaitable[object]]

_REQUEST_FAILED = -32803


def request(editor: Editor, method: str) -> Callable[[Handler], None]:
    def register(handler: Handler) -> None:
        @editor.server.feature(method)
        async def handle(params: Params | None) -> object:
            try:
                return await handler(params or {})
            except AiLspError as error:
                raise JsonRpcException(str(error), _REQUEST_FAILED) from error

    return register


def require_trust(editor: Editor, action: str) -> None:
    if not editor.workspaces.options.trusted:
        raise AiLspError(f"Trust this workspace before you {action}.")
