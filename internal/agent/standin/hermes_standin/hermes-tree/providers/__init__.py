"""The model providers that the plugin registered. Hermes's own are not here."""

from __future__ import annotations

from providers.base import ProviderProfile

_profiles: dict[str, ProviderProfile] = {}


def register_provider(profile: ProviderProfile) -> None:
    """Add a profile, in place of an earlier one of its name."""
    _profiles[profile.name] = profile


def list_providers() -> list[ProviderProfile]:
    return list(_profiles.values())


def get_provider_profile(name: str) -> ProviderProfile | None:
    """Return the profile with this name or alias."""
    return next((p for p in _profiles.values() if name in p.aliases), _profiles.get(name))
