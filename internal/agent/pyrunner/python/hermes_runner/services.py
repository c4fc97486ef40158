"""The objects that hang off ctx: state, llm, and those whose subject this host lacks."""

from __future__ import annotations

import json
from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from pathlib import Path
    from typing import Any, NoReturn

    from .wire import Connection


class State:
    """ctx.state: a JSON store, which the host keeps."""

    quota_bytes = 10 << 20

    def __init__(self, connection: Connection, folder: str) -> None:
        self._connection, self._folder = connection, folder

    @property
    def data_dir(self) -> Path:
        from pathlib import Path

        return Path(self._folder)

    @property
    def path(self) -> Path:
        return self.data_dir / "state.json"

    def get(self, key: str, default: Any = None) -> Any:
        return self._connection.ask("state.get", {"key": _state_key(key)}).get("value", default)

    def set(self, key: str, value: Any) -> None:
        self._connection.ask("state.set", {"key": _state_key(key), "value": value})


def _state_key(key: object) -> str:
    if not isinstance(key, str) or not key:
        raise ValueError(f"a state key must be a non-empty string, not {key!r}")
    return key


class Llm:
    """ctx.llm: calls to the conversation's model. The host takes the text of the messages, and no options."""

    def __init__(self, connection: Connection, granted: Callable[[str], bool]) -> None:
        self._connection, self._granted = connection, granted

    def complete(self, messages: list[dict[str, Any]], **options: Any) -> SimpleNamespace:
        for name, value in options.items():
            if name in ("provider", "model", "agent_id", "profile"):
                if value and not self._granted(f"llm.{name}_override"):
                    raise PermissionError(f"choosing the {name} needs the capability llm.{name}_override")
            elif name not in ("temperature", "max_tokens", "timeout", "purpose", "task"):
                raise TypeError(f"complete() got an unexpected keyword argument {name!r}")
        plain = [{"role": message["role"], "content": _text(message.get("content"))} for message in messages]
        answer = self._connection.ask("llm.complete", {"messages": plain})
        # The host does not report usage.
        counts = ("input_tokens", "output_tokens", "total_tokens", "cache_read_tokens", "cache_write_tokens")
        return SimpleNamespace(
            text=answer["text"],
            model=answer["model"],
            provider="custom",
            agent_id="default",
            usage=SimpleNamespace(**dict.fromkeys(counts, 0), cost_usd=None),
            audit={"purpose": options.get("purpose") or ""},
        )

    def complete_structured(
        self,
        *,
        instructions: str,
        input: Any,
        json_schema: Any = None,
        json_mode: bool = False,
        schema_name: str | None = None,
        system_prompt: str | None = None,
        **options: Any,
    ) -> SimpleNamespace:
        """Ask for JSON. The result's parsed is None if the answer is none; it is not checked against the schema."""
        wants_json = json_mode or json_schema is not None
        rules = [system_prompt, instructions]
        if wants_json:
            rules.append("Answer with one JSON value and nothing else.")
        if json_schema is not None:
            rules.append(f"It must follow this JSON Schema ({schema_name or 'answer'}): {json.dumps(json_schema)}")
        system = {"role": "system", "content": "\n\n".join(filter(None, rules))}
        result = self.complete([system, {"role": "user", "content": input}], **options)
        result.parsed, result.content_type = None, "text"
        if wants_json:
            try:
                result.parsed = json.loads(result.text.strip().strip("`").removeprefix("json"))
                result.content_type = "json"
            except ValueError:
                pass
        return result

    async def acomplete(self, messages: list[dict[str, Any]], **options: Any) -> SimpleNamespace:
        import asyncio

        return await asyncio.to_thread(self.complete, messages, **options)

    async def acomplete_structured(self, **options: Any) -> SimpleNamespace:
        import asyncio

        return await asyncio.to_thread(self.complete_structured, **options)


def _text(content: Any) -> str:
    """Return the text of a message's content, which is a string or a list of blocks."""
    if content is None or isinstance(content, str):
        return content or ""
    texts = [block.get("text") if isinstance(block, dict) else getattr(block, "text", None) for block in content]
    if None in texts:
        raise ValueError("this host sends only text to the model")
    return "\n\n".join(map(str, texts))


class Subagents:
    """ctx.subagent_lifecycle."""

    def launch(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise RuntimeError("this host runs no subagents")

    status = wait = cancel = result = reconnect = launch


class PlatformActions:
    """ctx.platform_actions. As in Hermes, a failure is a result."""

    async def add_reaction(self, *args: Any, **kwargs: Any) -> dict[str, object]:
        return {"ok": False, "error": "gateway_unavailable", "detail": "this host has no gateway"}

    set_thread_title = add_reaction


class RefusedMessage:
    """The handle that ctx.post_message gives where there is no conversation to post to."""

    ok = pending = False
    error = "no_conversation"
    message_id = None

    @property
    def result(self) -> dict[str, object]:
        return {"ok": False, "error": self.error, "detail": "this host posts no messages for plugins"}

    def edit(self, text: str) -> dict[str, object]:
        return self.result

    async def aedit(self, text: str) -> dict[str, object]:
        return self.result


class DelegationBackends:
    """ctx.delegation_backends."""

    def list(self, *args: Any, **kwargs: Any) -> tuple[()]:
        return ()

    def save(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise RuntimeError("this host does not delegate")
