"""The calls that Hermes makes on each kind of adapter and provider, in its order, with made-up input."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple


class Newer(NamedTuple):
    """A keyword's value that Hermes passes from 0.20 on, although its base class does not name it."""

    value: object


class IfTaken(NamedTuple):
    """A keyword's value that Hermes passes only after a look at the method's signature."""

    value: object


class Shape(NamedTuple):
    """What Hermes needs of a result."""

    name: str
    fits: Callable[[Any], object]


class Call(NamedTuple):
    """One call. A method or keyword that the base class of the Hermes in use lacks is left out."""

    method: str
    # A function gets the results so far, by method, and returns the arguments or, for no call, None.
    args: tuple[Any, ...] | Callable[[dict[str, Any]], tuple[Any, ...] | None] = ()
    kwargs: Mapping[str, Any] = {}
    returns: Shape | None = None
    # None says that Hermes takes a coroutine and a plain method alike.
    awaited: bool | None = False
    # A false result says that it cannot work here.
    gate: bool = False
    # Hermes cannot do without the method, although it is not abstract.
    needed: bool = False
    # Whether Hermes makes the call on this object.
    when: Callable[[Any], object] = lambda _: True
    # The arguments are only bound: no made-up input would get an answer.
    dry: bool = False


class Kind(NamedTuple):
    """An extension point: its base class, and the calls."""

    base: str
    calls: list[Call]


TEXT = Shape("a string", lambda r: not r or isinstance(r, str))
DICT = Shape("a dict", lambda r: isinstance(r, Mapping))
DICT_OR_NONE = Shape("a dict or None", lambda r: not r or isinstance(r, Mapping))
LIST = Shape("a list", lambda r: isinstance(r, Iterable) and not isinstance(r, (str, Mapping)))
LIST_OR_NONE = Shape("a list or None", lambda r: not r or LIST.fits(r))
TWO_DICTS = Shape("two dicts", lambda r: isinstance(r, (tuple, list)) and len(r) == 2 and DICT.fits(r[1]))
TOOL_RESULT = Shape("a string", lambda r: isinstance(r, str) or DICT.fits(r) and r.get("_multimodal"))
SEND_RESULT = Shape("a SendResult", lambda r: hasattr(r, "success"))
FETCH_RESULT = Shape("a FetchResult", lambda r: any(c.__name__ == "FetchResult" for c in type(r).__mro__))

HOME = os.environ["HERMES_HOME"]
SESSION, MODEL, CHAT, URL = "trial-session", "trial-model", "1", "https://trial.invalid/v1"
QUESTION, ANSWER = "What is the capital of France?", "Paris is the capital of France."
MESSAGES = [{"role": "system", "content": "Be brief."}] + [
    {"role": role, "content": text} for _ in range(8) for role, text in (("user", QUESTION), ("assistant", ANSWER))
]
USAGE = dict(prompt_tokens=900, input_tokens=900, completion_tokens=100, output_tokens=100, total_tokens=1000) | dict(
    cache_read_tokens=0, cache_write_tokens=0, reasoning_tokens=0
)
IN_SESSION = {"session_id": SESSION}
REQUEST = {"model": MODEL, "reasoning_config": None, **IN_SESSION}
AVAILABLE = Call("is_available", gate=True)


def first_tool(results: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
    """Return the name of the first tool that was offered, and a value for each argument that it requires."""
    samples = {"integer": 1, "number": 1, "boolean": False, "array": [], "object": {}}
    for offered in results.get("get_tool_schemas") or ():
        schema = offered.get("function", offered)
        parameters = schema.get("parameters") or {}
        arguments = {}
        for name in parameters.get("required") or ():
            field = parameters["properties"][name]
            arguments[name] = (field.get("enum") or [samples.get(str(field.get("type")), "France")])[0]
        return schema["name"], arguments
    return None


def silence(_: object) -> tuple[str]:
    """Write a tenth of a second of audio, and return its path."""
    import wave

    path = os.path.join(HOME, "trial.wav")
    with wave.open(path, "wb") as audio:
        audio.setparams((1, 2, 16000, 0, "NONE", ""))
        audio.writeframes(bytes(3200))
    return (path,)


async def ignore(_: object) -> None:
    """Take an adapter's message or fatal error."""


def stopped(_: object) -> tuple[threading.Event]:
    event = threading.Event()
    event.set()
    return (event,)


KINDS = {
    # An adapter is first built through its factory.
    "platform": Kind(
        "gateway.platforms.base.BasePlatformAdapter",
        [
            Call("set_message_handler", (ignore,), needed=True),
            Call("set_fatal_error_handler", (ignore,), needed=True),
            Call("connect", (), {"is_reconnect": False}, awaited=True, gate=True),
            Call("send_typing", (CHAT,), {"metadata": None}, awaited=True),
            Call("send", (), dict(chat_id=CHAT, content=ANSWER, reply_to=None, metadata=None), SEND_RESULT, True),
            Call("disconnect", awaited=True),
        ],
    ),
    "model_provider": Kind(
        "providers.base.ProviderProfile",
        [
            Call("prepare_messages", (MESSAGES,), returns=LIST),
            Call("get_max_tokens", (MODEL,)),
            Call(
                "build_api_kwargs_extras",
                (),
                dict(REQUEST, supports_reasoning=False, qwen_session_metadata=None, ollama_num_ctx=None)
                | dict(base_url=Newer(URL)),
                TWO_DICTS,
            ),
            Call(
                "build_extra_body",
                (),
                dict(REQUEST, base_url=URL, provider_preferences=None, openrouter_min_coding_score=None),
                DICT_OR_NONE,
            ),
            Call("fetch_models", (), {"api_key": "trial-placeholder", "base_url": URL}, dry=True),
        ],
    ),
    "memory_provider": Kind(
        "agent.memory_provider.MemoryProvider",
        [
            AVAILABLE,
            Call("get_tool_schemas", returns=LIST),
            Call("initialize", (), dict(IN_SESSION, hermes_home=HOME, platform="cli", agent_context="primary")),
            Call("system_prompt_block", returns=TEXT),
            Call("on_turn_start", (1, QUESTION)),
            Call("prefetch", (QUESTION,), IN_SESSION, TEXT),
            Call("handle_tool_call", first_tool, returns=TOOL_RESULT),
            Call("sync_turn", (QUESTION, ANSWER), dict(IN_SESSION, messages=IfTaken(MESSAGES))),
            Call("queue_prefetch", (QUESTION,), IN_SESSION),
            Call("on_memory_write", ("add", "memory", ANSWER), {"metadata": IfTaken({})}),
            Call("on_delegation", (QUESTION, ANSWER), {"child_session_id": "trial-child"}),
            Call("on_pre_compress", (MESSAGES,), returns=TEXT),
            Call("on_session_switch", ("trial-next",), {"parent_session_id": SESSION, "reset": False}),
            Call("on_session_end", (MESSAGES,)),
            Call("shutdown"),
        ],
    ),
    # An engine is first copied.
    "context_engine": Kind(
        "agent.context_engine.ContextEngine",
        [
            Call(
                "update_model",
                (),
                dict(model=MODEL, context_length=128000, base_url=URL, api_key="", provider="custom")
                | dict(api_mode="chat_completions"),
            ),
            Call("get_tool_schemas", returns=LIST),
            Call(
                "on_session_start",
                (SESSION,),
                dict(hermes_home=HOME, platform="cli", model=MODEL, context_length=128000, conversation_id=Newer(None)),
            ),
            Call(
                "select_context",
                (MESSAGES,),
                dict(conversation_messages=MESSAGES, incoming_message=MESSAGES[-2], budget_tokens=128000),
                LIST_OR_NONE,
            ),
            Call("update_from_response", (USAGE,)),
            Call("should_compress", (900,)),
            Call(
                "compress",
                (MESSAGES,),
                dict(current_tokens=IfTaken(120000), focus_topic=IfTaken(None), force=IfTaken(True)),
                LIST,
            ),
            Call("handle_tool_call", first_tool, {"messages": MESSAGES}, TOOL_RESULT),
            Call("on_session_end", (SESSION, MESSAGES)),
            Call("on_session_reset"),
        ],
    ),
    "image_gen_provider": Kind(
        "agent.image_gen_provider.ImageGenProvider",
        [
            AVAILABLE,
            Call("list_models", returns=LIST_OR_NONE),
            Call("generate", (), {"prompt": ANSWER, "aspect_ratio": "landscape"}, DICT),
        ],
    ),
    "video_gen_provider": Kind(
        "agent.video_gen_provider.VideoGenProvider",
        [
            AVAILABLE,
            Call("list_models", returns=LIST_OR_NONE),
            Call(
                "generate",
                (),
                dict(prompt=ANSWER, aspect_ratio="16:9", resolution="720p", _model_override_explicit=Newer(False)),
                DICT,
            ),
        ],
    ),
    "web_search_provider": Kind(
        "agent.web_search_provider.WebSearchProvider",
        [
            AVAILABLE,
            Call("search", (QUESTION, 5), returns=DICT, when=lambda p: p.supports_search()),
            Call("extract", ([URL],), {"format": "markdown"}, LIST, None, when=lambda p: p.supports_extract()),
        ],
    ),
    "browser_provider": Kind(
        "agent.browser_provider.BrowserProvider",
        [AVAILABLE, Call("create_session", (SESSION,), returns=DICT), Call("close_session", (SESSION,))],
    ),
    "delegation_provider": Kind(
        "agent.delegation_provider.DelegationProvider", [AVAILABLE, Call("route_task", ({}, {}), dry=True)]
    ),
    "terminal_environment_provider": Kind(
        "agent.terminal_env_provider.TerminalEnvironmentProvider",
        [AVAILABLE, Call("create_environment", (), {"cwd": HOME, "timeout": 5, "task_id": "default"})],
    ),
    "secret_source": Kind(
        "agent.secret_sources.base.SecretSource", [Call("fetch", ({"enabled": True}, Path(HOME)), returns=FETCH_RESULT)]
    ),
    "tts_provider": Kind(
        "agent.tts_provider.TTSProvider",
        [
            AVAILABLE,
            Call(
                "synthesize",
                (ANSWER, os.path.join(HOME, "trial.mp3")),
                dict(voice=None, model=None, speed=None, format="mp3"),
            ),
        ],
    ),
    "transcription_provider": Kind(
        "agent.transcription_provider.TranscriptionProvider",
        [AVAILABLE, Call("transcribe", silence, {"model": None, "language": None}, DICT)],
    ),
    "dashboard_auth_provider": Kind(
        "hermes_cli.dashboard_auth.DashboardAuthProvider",
        [
            Call("start_login", (), {"redirect_uri": URL}, dry=True),
            Call("complete_login", (), dict(code="", state="", code_verifier="", redirect_uri=URL), dry=True),
            Call("verify_session", (), {"access_token": "trial-placeholder"}),
        ],
    ),
    "context_reference": Kind(
        "agent.context_references.ContextReferenceProvider",
        [
            Call("autocomplete", ("",), {"limit": 20}, LIST_OR_NONE, None),
            Call("expand", ("France",), returns=TEXT, awaited=True),
        ],
    ),
    "cron_scheduler": Kind(
        "cron.scheduler_provider.CronScheduler",
        [AVAILABLE, Call("start", stopped, {"adapters": {}, "loop": None}), Call("on_jobs_changed"), Call("stop")],
    ),
}
