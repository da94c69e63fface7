"""Every provider, once: what to call it, where it usually is, and what it needs."""

from dataclasses import dataclass

from ai_lsp.settings.schema import Provider


@dataclass(frozen=True)
class ProviderInfo:
    title: str
    address: str = ""
    model: str = ""
    chat_model: str = ""
    # A hosted service needs a key, and counts as remote under any address.
    needs_key: bool = False
    key_variables: tuple[str, ...] = ("AI_LSP_API_KEY",)


def _hosted(title: str, address: str, model: str, chat_model: str, *keys: str) -> ProviderInfo:
    return ProviderInfo(title, address, model, chat_model, needs_key=True, key_variables=keys)


PROVIDERS: dict[Provider, ProviderInfo] = {
    "embedded": ProviderInfo("Embedded model", key_variables=()),
    "llama-server": ProviderInfo("llama-server", "http://127.0.0.1:8080/v1"),
    "ollama": ProviderInfo("Ollama", "http://127.0.0.1:11434/v1", "qwen2.5-coder:1.5b-base"),
    "openai-compatible": ProviderInfo("OpenAI-compatible service"),
    "deepseek": _hosted(
        "DeepSeek",
        "https://api.deepseek.com",
        "deepseek-flash",
        "deepseek-flash",
        "DEEPSEEK_API_KEY",
    ),
    "gemini": _hosted(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "gemini-3.8-flash",
        "gemini-3.8-flash",
        "GEMINI_API_KEY",
    ),
    "codestral": _hosted(
        "Codestral",
        "https://api.mistral.ai/v1",
        "codestral-latest",
        "codestral-latest",
        "MISTRAL_API_KEY",
        "CODESTRAL_API_KEY",
    ),
    "openai": _hosted(
        "OpenAI", "https://api.openai.com/v1", "gpt-5.6", "gpt-5.6", "OPENAI_API_KEY"
    ),
    "anthropic": _hosted(
        "Claude (Anthropic)",
        "https://api.anthropic.com/v1",
        "claude-haiku-5-5",
        "claude-sonnet-5-6",
        "ANTHROPIC_API_KEY",
    ),
}
