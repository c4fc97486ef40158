"""The part of ctx for extension points that the host checks and lists, but does not drive."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from types import SimpleNamespace

from . import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from .registry import Registration, Registry

# The fields of the latest PlatformEntry that register_platform passes on.
PLATFORM_KEYWORDS = """
    ensure_deps_fn is_connected setup_fn plugin_name allowed_users_env allow_all_env max_message_length pii_safe emoji
    allow_update_command platform_hint env_enablement_fn apply_yaml_config_fn cron_deliver_env_var parse_target_ref_fn
    validate_target_ref_fn send_message_handler standalone_sender_fn trusted_inbound platform_hint_tool_notes
    display_tier display_overrides shared_env_prefixes config_connected_fn allow_bots_env own_policy_env
    group_allowed_chats_env allowlist_suppresses_pairing target_ref_syntax_fn standalone_send dashboard_label
    dashboard_description docs_url dashboard_env_vars dashboard_required_env env_value_rules env_overrides
    env_enable_credentials""".split()


def need_callable(value: object, what: str, error: type[Exception] = ValueError) -> None:
    if not callable(value):
        raise error(f"{what} must be callable, not a {type(value).__name__}")


def need_name(value: object, what: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{what} must be a non-empty string, not {value!r}")
    return value.strip()


def spelled(name: object, punctuation: str) -> bool:
    """Report whether name is ASCII letters, digits and the given punctuation, and not empty."""
    return isinstance(name, str) and name != "" and all(c.isascii() and c.isalnum() or c in punctuation for c in name)


class Extensions:
    """A base of PluginContext."""

    _registry: Registry

    def _inherits(self, point: str, cls: type, base_path: str) -> bool:
        """Report whether cls may serve at point, and warn if not. One that cannot be checked may, with a warning."""
        module, _, name = base_path.rpartition(".")
        try:
            if issubclass(cls, getattr(import_module(module), name)):
                return True
        except Exception as error:
            self._registry.warn(f"its {point} was not checked against {base_path}: {wire.describe(error)}")
            return True
        self._registry.warn(f"its {point} is ignored: {cls.__name__} does not inherit from {base_path}")
        return False

    def _provider(self, point: str, provider: Any, base_path: str = "", named_by: str = "name") -> Registration | None:
        if isinstance(provider, type):
            self._registry.warn(f"its {point} is ignored: pass an instance of {provider.__name__}, not the class")
            return None
        if base_path and not self._inherits(point, type(provider), base_path):
            return None
        name = str(getattr(provider, named_by, None) or type(provider).__name__)
        self._registry.withdraw(point, name)
        return self._registry.add_extension(point, name, provider)

    def _handler(self, point: str, name: object, function: object) -> Registration:
        name = need_name(name, f"the name of a {point}")
        need_callable(function, f"the {point} {name!r}")
        return self._registry.add_extension(point, name, function)

    def register_image_gen_provider(self, provider: Any) -> Registration | None:
        return self._provider("image_gen_provider", provider, "agent.image_gen_provider.ImageGenProvider")

    def register_video_gen_provider(self, provider: Any) -> Registration | None:
        return self._provider("video_gen_provider", provider, "agent.video_gen_provider.VideoGenProvider")

    def register_web_search_provider(self, provider: Any) -> Registration | None:
        return self._provider("web_search_provider", provider, "agent.web_search_provider.WebSearchProvider")

    def register_browser_provider(self, provider: Any) -> Registration | None:
        return self._provider("browser_provider", provider, "agent.browser_provider.BrowserProvider")

    def register_tts_provider(self, provider: Any) -> Registration | None:
        return self._provider("tts_provider", provider, "agent.tts_provider.TTSProvider")

    def register_transcription_provider(self, provider: Any) -> Registration | None:
        return self._provider("transcription_provider", provider, "agent.transcription_provider.TranscriptionProvider")

    def register_dashboard_auth_provider(self, provider: Any) -> Registration | None:
        return self._provider("dashboard_auth_provider", provider, "hermes_cli.dashboard_auth.DashboardAuthProvider")

    def register_terminal_environment_provider(self, provider: Any) -> Registration | None:
        base = "agent.terminal_env_provider.TerminalEnvironmentProvider"
        return self._provider("terminal_environment_provider", provider, base)

    def register_delegation_provider(self, provider: Any) -> Registration | None:
        return self._provider("delegation_provider", provider, "agent.delegation_provider.DelegationProvider")

    def register_secret_source(self, source: Any) -> Registration | None:
        return self._provider("secret_source", source, "agent.secret_sources.base.SecretSource")

    def register_context_reference(self, provider: Any) -> Registration | None:
        base = "agent.context_references.ContextReferenceProvider"
        return self._provider("context_reference", provider, base, named_by="prefix")

    def register_context_engine(self, engine: Any) -> Registration | None:
        if self._registry.active("context_engine"):
            self._registry.warn("its second context_engine is ignored: there can be only one")
            return None
        return self._provider("context_engine", engine, "agent.context_engine.ContextEngine")

    # The base classes of these two are not published.

    def register_login_backend(self, provider: Any) -> Registration | None:
        return self._provider("login_backend", provider)

    def register_browser_page_backend(self, provider: Any) -> Registration | None:
        return self._provider("browser_page_backend", provider)

    def register_platform(
        self,
        name: str,
        label: str,
        adapter_factory: Callable[..., Any],
        check_fn: Callable[[], bool],
        validate_config: Callable[..., Any] | None = None,
        required_env: list[str] | None = None,
        install_hint: str = "",
        **entry_kwargs: Any,
    ) -> Registration:
        """List an adapter. Its value has the fields of Hermes's PlatformEntry, with None for those not given."""
        fields = self._registry.api["platform_fields"]
        for keyword in entry_kwargs:
            if keyword == "source" or fields is not None and keyword not in fields:  # Hermes sets the source itself
                raise TypeError(f"register_platform() got an unexpected keyword argument {keyword!r}")
            if fields is None and keyword not in PLATFORM_KEYWORDS:
                self._registry.doubt(f"ctx.register_platform({keyword}=...)")
        if isinstance(adapter_factory, type):
            self._check_adapter(adapter_factory)
        if standin := sys.modules.get("hermes_standin"):
            standin.platforms.add(name.lower())
        self._registry.withdraw("platform", name)
        handle = self._handler("platform", name, adapter_factory)
        handle.value = SimpleNamespace(
            name=name,
            label=label,
            adapter_factory=adapter_factory,
            check_fn=check_fn,
            validate_config=validate_config,
            required_env=required_env or [],
            install_hint=install_hint,
            **{**dict.fromkeys(PLATFORM_KEYWORDS), **entry_kwargs},
        )
        return handle

    def _check_adapter(self, cls: type) -> None:
        """Warn of an adapter that Hermes accepts now, and fails on when it connects."""
        if not any(base.__name__ == "BasePlatformAdapter" for base in cls.__mro__):
            self._registry.warn(f"its adapter {cls.__name__} does not inherit from BasePlatformAdapter")
        elif missing := sorted(getattr(cls, "__abstractmethods__", ())):
            self._registry.warn(f"its adapter {cls.__name__} cannot be built: it lacks {', '.join(missing)}")

    def register_platform_handler(self, platform: str, factory: Callable[..., Any]) -> Registration:
        return self._handler("platform_handler", platform, factory)

    def register_telegram_handler(self, factory: Callable[..., Any]) -> Registration:
        return self.register_platform_handler("telegram", factory)

    def register_slack_action_handler(self, action_id: Any, callback: Callable[..., Any]) -> Registration:
        # Slack also takes a pattern, or a dict of constraints.
        name = getattr(action_id, "pattern", action_id)
        return self._handler("slack_action_handler", name and str(name), callback)

    def register_approval_transport(self, name: str, present_fn: Callable[..., Any]) -> Registration:
        return self._handler("approval_transport", name, present_fn)

    def register_rpc(self, name: str, handler: Callable[..., Any]) -> Registration:
        return self._handler("rpc", name, handler)

    def register_session_env(self, names: Iterable[str], resolver: Callable[..., Any]) -> Registration:
        return self._handler("session_env", names if isinstance(names, str) else ",".join(names), resolver)

    def register_auxiliary_task(
        self,
        key: str,
        *,
        display_name: str,
        description: str,
        defaults: dict[str, Any] | None = None,
        inherit_from: str | None = None,
    ) -> Registration:
        if not spelled(key, "_"):
            raise ValueError(f"the key of an auxiliary task must be letters, digits and '_', not {key!r}")
        self._registry.withdraw("auxiliary_task", key)
        return self._registry.add_extension("auxiliary_task", key)

    def register_redaction_patterns(self, patterns: Iterable[str]) -> int:
        """Return how many of the patterns are regular expressions."""
        import re

        accepted = 0
        for pattern in patterns or ():
            try:
                re.compile(pattern)
            except (re.error, TypeError) as error:
                self._registry.warn(f"the redaction pattern {pattern!r} is ignored: {error}")
            else:
                self._registry.add_extension("redaction_patterns", pattern)
                accepted += 1
        return accepted

    def register_locale(
        self, lang: str, source: Any, *, endonym: str | None = None, rtl: bool = False, surface: str = "core"
    ) -> Registration:
        if isinstance(source, (str, os.PathLike)) and not os.path.isfile(source):
            raise FileNotFoundError(f"the locale {lang!r} has no file at {source}")
        return self._registry.add_extension("locale", need_name(lang, "a locale's language"))

    def register_locale_dir(self, path: Any, *, metadata: Any = None) -> list[Registration]:
        """List each <lang>.yaml and <lang>.<surface>.yaml in a folder."""
        files = sorted(os.listdir(path)) if os.path.isdir(path) else []
        languages = dict.fromkeys(file.split(".")[0] for file in files if file.endswith((".yaml", ".yml")))
        if not languages:
            self._registry.warn(f"there are no locales in {path}")
        return [self._registry.add_extension("locale", language) for language in languages]

    def register_automation_blueprint(
        self,
        key: str,
        *,
        title: str,
        description: str,
        schedule_template: str,
        prompt_template: str,
        category: str = "general",
        slots: Iterable[Any] = (),
        deliver_default: str = "origin",
        skills: Iterable[str] = (),
        tags: Iterable[str] = (),
    ) -> Registration:
        return self._registry.add_extension("automation_blueprint", need_name(key, "a blueprint's key"))
