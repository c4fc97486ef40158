"""The description of a model provider."""

from __future__ import annotations

from dataclasses import dataclass, field

from hermes_standin import relied_on

OMIT_TEMPERATURE = object()


@dataclass
class ProviderProfile:
    name: str
    api_mode: str = "chat_completions"
    aliases: tuple[str, ...] = ()
    display_name: str = ""
    description: str = ""
    signup_url: str = ""
    env_vars: tuple[str, ...] = ()
    base_url: str = ""
    models_url: str = ""
    auth_type: str = "api_key"
    supports_health_check: bool = True
    supports_vision: bool = False
    supports_vision_tool_messages: bool = True
    supports_prompt_cache_key: bool = False
    fallback_models: tuple[str, ...] = ()
    hostname: str = ""
    default_headers: dict[str, str] = field(default_factory=dict)
    fixed_temperature: object = None
    default_max_tokens: int | None = None
    default_aux_model: str = ""

    def get_hostname(self) -> str:
        from urllib.parse import urlsplit

        return self.hostname or urlsplit(self.base_url).hostname or ""

    def get_max_tokens(self, model: str | None) -> int | None:
        return self.default_max_tokens

    def resolve_aux_model(self, *, vision: bool = False) -> str:
        return ""

    def default_vision_model(self) -> str | None:
        return None

    def prepare_messages(self, messages: list[object]) -> list[object]:
        return messages

    def build_extra_body(self, *, session_id: str | None = None, **context: object) -> dict[str, object]:
        return {}

    def build_api_kwargs_extras(
        self, *, reasoning_config: object = None, **context: object
    ) -> tuple[dict[str, object], dict[str, object]]:
        return {}, {}

    def fetch_models(
        self, *, api_key: str | None = None, base_url: str | None = None, timeout: float = 8.0
    ) -> list[str] | None:
        """Answer as when the endpoint cannot be reached; Hermes would ask it."""
        relied_on("providers.base.ProviderProfile.fetch_models")
        return None
