"""Adds our hooks to the text of a host's settings, and removes them. It touches no file."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files

from ai_lsp.domain.positions import line_ending
from ai_lsp.hosts.adapters import tools
from ai_lsp.hosts.adapters.base import Host, Json
from ai_lsp.hosts.events import HookEvent
from ai_lsp.syntax.jsonc import JsonText, Node

_OUR_COMMAND = re.compile(r"""ai[-_]lsp(\.cmd|\.exe)?['"]? hook \w+$""")


@dataclass
class Receipt:
    """What `remove_hooks` needs to restore the original text exactly."""

    had_file: bool = False
    blanks: dict[str, str] = field(default_factory=dict)  # Empty containers' texts, by their keys.
    added_keys: list[str] = field(default_factory=list)


def add_hooks(host: Host, command: str, text: str | None) -> tuple[str, Receipt]:
    """Adds our hooks to settings that have none. Raises ValueError if they are malformed."""
    receipt = Receipt(had_file=text is not None)
    if not (text and text.strip()):
        receipt.blanks["file"], text = text or "", "{}" + line_ending(text or "")
    settings = _parse(text)
    for keys in ((), ("hooks",), *(("hooks", event) for event in host.events)):
        if (node := settings.find(*keys)) and settings.is_blank(node):
            receipt.blanks["/".join(keys)] = text[node.start : node.end]
    for key, value in host.required_settings.items():
        if key not in settings.value:
            settings = settings.appended(settings.root, value, key)
            receipt.added_keys.append(key)
    for event, entry in entries(host, command).items():
        if listed := settings.find("hooks", event):
            if not isinstance(settings.value_of(listed), list):
                raise ValueError(f"hooks.{event} is not a list")
            settings = settings.appended(listed, entry)
        elif hooks := settings.find("hooks"):
            settings = settings.appended(hooks, [entry], event)
        else:
            settings = settings.appended(settings.root, {event: [entry]}, "hooks")
    return settings.text, receipt


def remove_hooks(host: Host, text: str, receipt: Receipt) -> str | None:
    """The text without our entries; None if the file was there only for them."""
    if not text.strip():
        return text
    settings, emptied = _parse(text), set[str]()
    while found := next(_our_nodes(settings), None):
        event, parent, node = found
        settings = settings.without(parent, node)
        emptied.add(event)
    if not emptied:
        return text
    for keys in (*(("hooks", event) for event in emptied), ("hooks",)):
        settings = _tidied(settings, keys, receipt)
    is_all_ours = not receipt.had_file and settings.value == host.required_settings
    for key in list(host.required_settings) if is_all_ours else receipt.added_keys:
        # Hooks that were added since may rely on it.
        if (added := settings.find(key)) and (receipt.had_file or "hooks" not in settings.value):
            settings = settings.without(settings.root, added)
    if not settings.is_blank(settings.root) or settings.has_comments:
        return _tidied(settings, (), receipt).text
    if not receipt.had_file:
        return None
    return receipt.blanks.get("file", _tidied(settings, (), receipt).text)


def entries(host: Host, command: str) -> dict[str, Json]:
    assert host.entry is not None
    return {
        name: host.entry(command, _matcher(host, event) if "Tool" in name else "")
        for name, event in host.events.items()
    }


def our_entries(text: str) -> list[tuple[str, Json]]:
    """Each hook of ours with its event, as the host would see it if it were alone in its group."""
    settings, found = _parse(text), list[tuple[str, Json]]()
    for event, groups in settings.value.get("hooks", {}).items():
        for group in groups if isinstance(groups, list) else ():
            if _is_ours(group):
                found.append((event, group))
            elif ours := list(filter(_is_ours, _members(group))):
                found.append((event, {**group, "hooks": ours}))
    return found


def unhooked_tools(host: Host, text: str) -> list[str]:
    """The tools that our hooks in this text do not cover, as an earlier version wrote them."""
    if host.entry:
        matchers = [str(it["matcher"]) for _, it in our_entries(text) if it.get("matcher")]
    else:
        matchers = re.findall(r'^const MATCHER = "(.*)"', text, re.MULTILINE)
    named = re.findall(r"\w+", " ".join(matchers))
    return [tool for tool in host.tools if tool not in named] if named else []


def plugin(host: Host, command: str) -> str:
    source = (files("ai_lsp.hosts.adapters") / f"{host.name}.js").read_text("utf-8")
    values = {"command": command, "matcher": f"^({'|'.join(host.tools)})$"}
    return re.sub(r'"\{\{(\w+)\}\}"', lambda found: json.dumps(values[found[1]]), source)


def _matcher(host: Host, event: HookEvent) -> str:
    # A read counts once it has happened, so no process need start before it.
    is_before = event is HookEvent.BEFORE_TOOL
    return "|".join(n for n, tool in host.tools.items() if not (is_before and tool is tools.read))


def _parse(text: str) -> JsonText:
    settings = JsonText(text)
    if not isinstance(settings.value, dict):
        raise ValueError("it does not hold an object")
    if not isinstance(settings.value.get("hooks", {}), dict):
        raise ValueError("`hooks` is not an object")
    return settings


def _our_nodes(settings: JsonText) -> Iterator[tuple[str, Node, Node]]:
    """Our entries, each with its event and parent. Of a mixed group, only our members."""
    hooks = settings.find("hooks")
    for listed in hooks.children if hooks else ():
        for group in listed.children:
            value = settings.value_of(group)
            if _is_ours(value) or (_members(value) and all(map(_is_ours, _members(value)))):
                yield str(listed.key), listed, group
            elif members := group.child("hooks"):
                for member in members.children:
                    if _is_ours(settings.value_of(member)):
                        yield str(listed.key), members, member


def _members(group: object) -> list[object]:
    members = group.get("hooks") if isinstance(group, dict) else None
    return members if isinstance(members, list) else []


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_OUR_COMMAND.search(str(hook.get("command"))))


def _tidied(settings: JsonText, keys: tuple[str, ...], receipt: Receipt) -> JsonText:
    """Removes the container at `keys` if it is empty, unless the original had it too."""
    node, parent = settings.find(*keys), settings.find(*keys[:-1])
    if not node or not parent or not settings.is_blank(node):
        return settings
    if (original := receipt.blanks.get("/".join(keys))) is not None:
        return settings.replaced(node, original)
    return settings.without(parent, node) if keys else settings
