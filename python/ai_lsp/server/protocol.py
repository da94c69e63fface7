"""pygls, adjusted: UTF-16 positions only, plain dictionaries, and no second copy of documents."""

from collections.abc import Awaitable, Callable, Generator
from typing import Any

from cattrs import Converter
from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCRequestMessage,
    LanguageServerProtocol,
    lsp_method,
)

from ai_lsp import __version__
from ai_lsp.domain.errors import AiLspError
from ai_lsp.server import notebooks

Params = dict[str, Any]
Handler = Callable[[Params], Awaitable[object]]

# The editor runs this command once an item has been accepted.
ACCEPTED = "aiLsp.accepted"

# The code of an error on which the picker of models asks for the key again.
KEY_PROBLEM = 401

_REQUEST_FAILED = -32803
_DOCUMENT_EVENTS = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.NOTEBOOK_DOCUMENT_DID_OPEN,
    types.NOTEBOOK_DOCUMENT_DID_CHANGE,
    types.NOTEBOOK_DOCUMENT_DID_CLOSE,
)


def create_language_server() -> LanguageServer:
    server = LanguageServer(
        "ai-lsp",
        __version__,
        notebook_document_sync=notebooks.SYNC,
        protocol_cls=_Utf16Protocol,
        converter_factory=_converter,
    )
    # pygls also ends lines at form feeds and U+2028, which would shift the editor's edits.
    for event in _DOCUMENT_EVENTS:
        del server.protocol.fm.builtin_features[event]
    return server


def request(server: LanguageServer, method: str) -> Callable[[Handler], None]:
    """Registers one of our own requests: plain JSON, and an `AiLspError` as its message."""

    def register(handler: Handler) -> None:
        @server.feature(method)
        async def handle(params: Params | None) -> object:
            try:
                return await handler(params or {})
            except AiLspError as error:
                raise JsonRpcException(str(error), _REQUEST_FAILED) from error

    return register


class _Utf16Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """Answers a malformed request with an error. pygls would leave it waiting for ever."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        if params.capabilities.general:
            params.capabilities.general.position_encodings = None
        return (yield from super().lsp_initialize(params))


def _converter() -> Converter:
    converter = converters.get_converter()
    for message in (JsonRPCRequestMessage, JsonRPCNotification):
        converter.register_structure_hook(
            message, lambda fields, kind: kind(**{"params": None, **fields})
        )
    return converter
