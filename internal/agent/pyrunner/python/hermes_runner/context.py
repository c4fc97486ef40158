"""The ctx that a plugin's register() receives."""

from __future__ import annotations

import json
import os
import sys
from types import SimpleNamespace

from . import calling, services, wire
from .extensions import Extensions, need_callable, need_name, spelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    import asyncio
    from collections.abc import Callable, Coroutine
    from typing import Any, NoReturn

    from .registry import Registration, Registry

MIDDLEWARE = ("tool_request", "tool_execution", "llm_request", "llm_execution")
MOST_SECTIONS = 32
LONGEST_SECTION = 4000
# The slash commands of Hermes 0.20.3, with their aliases (NousResearch/hermes-agent, MIT).
BUILT_IN_COMMANDS = """
    agents approvals approve background battery bg blueprint bp branch browser btw bundles busy clear codex-runtime
    codex_runtime commands compact compose compress config context copy cron ctx curator debug deny diff egress exit
    export fast focus footer fork gateway generate-pet goal handoff hatch hb heartbeat help history image import
    indicator init insights journey kanban learn learning loop memory memory-graph moa model new paste pause
    personality pet platform platforms plugins proactive profile prompt q queue quit reasoning redraw refine reload
    reload-mcp reload-skills reload_mcp reload_skills reset restart resume retry rollback save sb sessions set-home
    sethome skills skin snap snapshot start status statusbar steer stop subgoal subscription suggest suggestions
    tasks timestamps title tools toolsets topic topup ts undo update upgrade usage v verbose version voice wake
    whoami worktree yolo
""".split()


class PluginToolOverrideError(PermissionError):
    """A plugin asked to replace a tool, and the user has not granted that."""


class PluginContext(Extensions):
    """Has the members of the latest Hermes and no others, as plugins probe it with hasattr."""

    def __init__(self, request: dict[str, Any], registry: Registry, connection: wire.Connection) -> None:
        self._registry, self._connection = registry, connection
        self._settings: dict[str, Any] = request.get("settings") or {}
        self._capabilities: list[str] = request.get("capabilities") or []
        self._drives_memory: bool = request["memory"]
        self.manifest = _manifest(request)
        self.plugin_id: str = request["key"]
        self.profile_name: str = request["profile"]
        self.state = services.State(connection, request["data_dir"])
        self.llm = services.Llm(connection, self.has_capability)
        self.subagent_lifecycle = services.Subagents()
        self.platform_actions = services.PlatformActions()
        self.delegation_backends = services.DelegationBackends()

    # What the host drives.

    def register_tool(
        self,
        name: str,
        toolset: str,
        schema: dict[str, Any],
        handler: Callable[..., Any],
        check_fn: Callable[[], Any] | None = None,
        requires_env: list[Any] | None = None,
        is_async: bool = False,
        description: str = "",
        emoji: str = "",
        override: bool = False,
    ) -> Registration | None:
        if override and self.manifest.source != "bundled" and not self.has_capability("tools.override"):
            raise PluginToolOverrideError(
                f"the tool {name!r} cannot override another: "
                f"add tools.override to plugins.entries.{self.plugin_id}.granted_capabilities in config.yaml"
            )
        try:
            need_name(name, "its name")
            need_callable(handler, "its handler")
            if not isinstance(schema, dict):
                raise TypeError(f"its schema must be a dict, not a {type(schema).__name__}")
            parameters = json.loads(wire.encode(schema.get("parameters")))
        except (TypeError, ValueError) as error:
            self._registry.warn(f"the tool {name!r} is refused: {error}")
            return None
        entry: dict[str, Any] = {} if parameters is None else {"parameters": parameters}
        if check_fn is not None:
            entry["check"] = self._registry.expose(lambda *_: handle.active and bool(calling.settle(check_fn())))
        self._registry.withdraw("tool", name)
        handle: Registration = self._registry.add_callback(
            "tool",
            "tools",
            name,
            handler,
            lambda args, kwargs: calling.call_filtered(handler, args, kwargs),
            description=str(schema.get("description") or description or ""),
            toolset=str(toolset or ""),
            override=bool(override),
            **entry,
        )
        return handle

    def register_hook(self, hook_name: str, callback: Callable[..., Any], *, hold_stream: bool = False) -> Registration:
        if hook_name not in self._registry.api["hooks"]:
            self._registry.warn(f"registered unknown hook {hook_name!r}")
        return self._observer("hook", "hooks", hook_name, callback)

    def register_middleware(self, kind: str, callback: Callable[..., Any]) -> Registration:
        if kind not in MIDDLEWARE:
            self._registry.warn(f"registered unknown middleware {kind!r}")
        return self._observer("middleware", "middleware", kind, callback)

    def _observer(self, kind: str, field: str, name: str, callback: Callable[..., Any]) -> Registration:
        if not callable(callback):
            self._registry.warn(f"the callback of its {kind} {name!r} is not callable")

        def invoke(_: list[Any], payload: dict[str, Any]) -> object:
            if name == "pre_gateway_dispatch":
                from .gateway import dispatch_arguments

                payload = dispatch_arguments(payload)
            return calling.call_filtered(callback, [], payload)

        return self._registry.add_callback(
            kind,
            field,
            name,
            callback,
            invoke,
            legacy=calling.keywords(callback) is not None,
        )

    def register_command(
        self,
        name: str,
        handler: Callable[..., Any],
        description: str = "",
        args_hint: str = "",
        argument_mode: str | None = None,
    ) -> Registration | None:
        name = name.lower().strip().lstrip("/").replace(" ", "-")
        if not name or name in BUILT_IN_COMMANDS:
            self._registry.warn(
                f"the command '/{name}' is refused: " + ("it is built in" if name else "it has no name")
            )
            return None

        def invoke(args: list[Any], given: dict[str, Any]) -> str | None:
            session = {"source": None, "session_id": "", "session_key": "", "platform": "cli", **given}
            wanted = _session_keywords(handler, session) if self._registry.api["command_keywords"] else {}
            result = calling.settle(handler(*args, **wanted))
            return None if result is None else str(result)

        self._registry.withdraw("command", name)
        return self._registry.add_callback(
            "command", "commands", name, handler, invoke, description=str(description or "")
        )

    def register_cli_command(
        self,
        name: str,
        help: str,
        setup_fn: Callable[..., Any],
        handler_fn: Callable[..., Any] | None = None,
        description: str = "",
    ) -> Registration:
        def invoke(args: list[Any], _: object) -> object:
            from . import command_line

            return command_line.run(name, description or help, setup_fn, handler_fn, args and args[0] or [])

        self._registry.withdraw("cli_command", name)
        return self._registry.add_callback(
            "cli_command", "cli_commands", name, handler_fn or setup_fn, invoke, description=str(help or description)
        )

    def register_skill(self, name: str, path: Any, description: str = "", frontmatter: Any = None) -> Registration:
        if not spelled(name, "_-"):
            raise ValueError(f"a skill's name must be letters, digits, '_' and '-', not {name!r}")
        if not os.path.exists(path):
            raise FileNotFoundError(f"the skill {name!r} has no file at {path}")
        self._registry.withdraw("skill", name)
        entry = {"name": name, "description": str(description or ""), "path": os.path.abspath(os.fsdecode(path))}
        return self._registry.add("skill", "skills", entry)

    def register_system_prompt_section(
        self, id: str, content: Any, *, position: str = "after_memory", max_chars: int = LONGEST_SECTION
    ) -> Registration:
        if not (spelled(id, "._-") and id == id.lower() and id[0].isalnum() and len(id) <= 128):
            raise ValueError(f"a section's id must match [a-z0-9][a-z0-9._-]{{0,127}}, and {id!r} does not")
        if not isinstance(content, str):
            need_callable(content, "a section's content that is no string", TypeError)
        if position != "after_memory":
            raise ValueError(f"a section's position must be 'after_memory', not {position!r}")
        if type(max_chars) is not int or not 0 < max_chars <= LONGEST_SECTION:
            raise ValueError(f"a section's max_chars must be from 1 to {LONGEST_SECTION}, not {max_chars!r}")
        if self._registry.active("system_prompt_section", id):
            raise ValueError(f"the section {id!r} is already registered")
        if len(self._registry.active("system_prompt_section")) >= MOST_SECTIONS:
            raise ValueError(f"there can be at most {MOST_SECTIONS} sections")

        def invoke(args: list[Any], _: object) -> str:
            text = content if isinstance(content, str) else calling.settle(content(*args))
            if text is not None and not isinstance(text, str):
                raise TypeError(f"the section {id!r} must be a string, not a {type(text).__name__}")
            if len(text := (text or "").strip()) > max_chars:
                raise ValueError(f"the section {id!r} has {len(text)} characters, and may have {max_chars}")
            return text

        return self._registry.add_callback("system_prompt_section", "prompt_sections", id, content, invoke)

    def register_memory_provider(self, provider: Any) -> Registration | None:
        if not self._drives_memory:
            return self._provider("memory_provider", provider, "agent.memory_provider.MemoryProvider")
        from . import memory

        # Hermes's loader of memory providers takes any object.
        return memory.add_provider(self._registry, provider)

    def subscribe(self, event: str, callback: Callable[..., Any]) -> Registration:
        need_name(event, "an event's name")
        need_callable(callback, f"the subscriber of {event!r}", TypeError)

        def invoke(_: object, payload: dict[str, Any]) -> None:
            calling.settle(callback(**payload))

        return self._registry.add_callback("subscription", "subscriptions", event, callback, invoke)

    def on_unload(self, callback: Callable[[], Any]) -> Registration:
        need_callable(callback, "a clean-up", TypeError)
        name = getattr(callback, "__name__", "callback")
        return self._registry.track("on_unload", name, lambda: calling.settle(callback()))

    def spawn_task(self, coro: Coroutine[Any, Any, Any], *, name: str | None = None) -> asyncio.Task[Any]:
        from . import loop

        task = loop.spawn(coro, name or f"plugin:{self.plugin_id}:task")
        self._registry.track("background_task", task.get_name(), lambda: loop.cancel(task))
        return task

    # What the host serves.

    def get_config(self, key: str, default: Any = None) -> Any:
        value: Any = self._settings
        for part in _setting_path(key):
            if not isinstance(value, dict) or part not in value:
                return default
            value = value[part]
        return json.loads(json.dumps(value))  # the caller's own copy

    def set_config(self, key: str, value: Any) -> None:
        *parents, last = _setting_path(key)
        self._connection.ask("config.set", {"key": key, "value": value})
        settings = self._settings
        for part in parents:
            if not isinstance(settings.get(part), dict):
                settings[part] = {}
            settings = settings[part]
        settings[last] = json.loads(json.dumps(value))

    def has_capability(self, capability: str) -> bool:
        return capability in self._capabilities

    def has_plugin(self, plugin_id: str) -> bool:
        return bool(self._connection.ask("plugin.has", {"key": plugin_id}))

    def emit(self, event: str, payload: dict[str, Any] | None = None) -> int:
        if ":" in need_name(event, "an event's name"):
            raise ValueError(f"emit takes a bare name, which it puts after '{self.plugin_id}:', and not {event!r}")
        if payload is not None and not isinstance(payload, dict):
            raise TypeError(f"an event's payload must be a dict or None, not a {type(payload).__name__}")
        return int(self._connection.ask("event.emit", {"key": event, "value": payload or {}}))

    def dispatch_tool(self, tool_name: str, args: dict[str, Any], **kwargs: Any) -> str:
        def dispatch() -> str:
            return str(self._connection.ask("tool.dispatch", {"key": tool_name, "value": args}))

        if "asyncio" not in sys.modules:
            return dispatch()
        from . import loop

        return str(loop.holding(dispatch))

    def inject_message(
        self, content: str, role: str = "user", *, session_key: str | None = None, origin: Any = None
    ) -> bool:
        return bool(self._connection.ask("message.inject", {"key": role, "value": content}))

    # What needs a part of Hermes that this host lacks. Each says so in the way that its callers expect.

    def call_mcp(self, server: str, tool: str, arguments: Any = None, timeout: float = 30) -> dict[str, object]:
        return {"ok": False, "error": "this host connects to no MCP servers"}

    def session_cwd(self) -> str:
        return os.getcwd()

    def session_surface(self) -> str:
        return "cli"

    def current_cron_execution(self) -> None:
        return None

    def emit_to_session(self, session_id: str, event: str, payload: Any = None) -> bool:
        return False

    def post_message(self, text: str) -> services.RefusedMessage:
        return services.RefusedMessage()

    async def apost_message(self, text: str) -> services.RefusedMessage:
        return services.RefusedMessage()

    def ask_choice(self, question: str, choices: Any) -> None:
        return None

    def side_question(self, token: Any, prompt: str, *, timeout: float = 15.0) -> NoReturn:
        self._refuse("side_question")

    def fork_session(
        self,
        token: Any,
        prompt: str,
        *,
        tools: Any = (),
        max_iterations: int = 8,
        input_budget: int | None = None,
        task: str | None = None,
        timeout: float | None = None,
    ) -> NoReturn:
        self._refuse("session_fork")

    def _refuse(self, feature: str) -> NoReturn:
        if not self.has_capability(f"llm.{feature}"):
            raise PermissionError(f"that needs the capability llm.{feature}")
        raise RuntimeError(f"this host has no {feature.replace('_', ' ')}s")


class ExclusiveContext(PluginContext):
    """The ctx of a plugin that Hermes leaves to its category's loader."""

    def register_cron_scheduler(self, scheduler: Any) -> Registration | None:
        return self._provider("cron_scheduler", scheduler, "cron.scheduler_provider.CronScheduler")

    def register_computer_use_provider(self, provider: Any) -> Registration | None:
        return self._provider("computer_use_provider", provider)


def _session_keywords(handler: Callable[..., Any], session: dict[str, Any]) -> dict[str, Any]:
    """Return the facts of the session that a slash command's handler takes besides its text."""
    import inspect

    try:
        taken = inspect.signature(handler).bind_partial("").arguments
    except (TypeError, ValueError):
        return {}
    declared = calling.keywords(handler)
    return {name: session[name] for name in session if name not in taken and (declared is None or name in declared)}


def _setting_path(key: object) -> list[str]:
    parts = key.split(".") if isinstance(key, str) else [""]
    if not all(spelled(part, "_-") and part[0].isalnum() and len(part) <= 128 for part in parts):
        raise ValueError(f"a setting's key must be names of letters, digits, '_' and '-' joined by dots, not {key!r}")
    if parts[0].lower() in ("model", "plugins", "security", "settings"):
        raise ValueError(
            f"a setting's key is relative to the plugin's own settings, and cannot start with {parts[0]!r}"
        )
    return parts


def _manifest(request: dict[str, Any]) -> SimpleNamespace:
    """Return the fields of Hermes's PluginManifest. One of the wrong shape has its default."""
    given = request.get("manifest") or {}
    fields: dict[str, Any] = {"manifest_version": 1, "config_schema": {}}
    for name in """requires_env provides_tools provides_hooks capabilities requires_plugins python_dependencies tags
        emits listens""".split():
        fields[name] = []
    fields.update({name: given[name] for name, empty in fields.items() if type(given.get(name)) is type(empty)})
    for name in ("version", "description", "author", "license", "homepage", "requires_hermes"):
        value = given.get(name)
        fields[name] = ", ".join(map(str, value.values())) if isinstance(value, dict) else str(value or "")
    return SimpleNamespace(
        **fields,
        **{name: request[name] for name in ("name", "key", "kind", "source")},
        path=request.get("entry_point") or request["dir"],
        api_version=given.get("api_version"),
        portable=False,
        skill_namespace="",
    )
