"""What several of the provider base classes have in common."""

from __future__ import annotations

import os
import time
from abc import ABC, abstractmethod
from pathlib import Path


class Provider(ABC):
    """A provider that users pick by name."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def display_name(self) -> str:
        return self.name

    def get_setup_schema(self) -> dict[str, object]:
        return {"name": self.display_name, "badge": "", "tag": "", "env_vars": []}


class MediaProvider(Provider):
    """A provider of images, video or speech, with a choice of models."""

    @property
    def display_name(self) -> str:
        return self.name.title()

    def is_available(self) -> bool:
        return True

    def list_models(self) -> list[dict[str, object]]:
        return []

    def default_model(self) -> object:
        return first_id(self.list_models())


def first_id(entries: list[dict[str, object]]) -> object:
    return entries[0].get("id") if entries else None


def one_of(value: object, choices: tuple[str, ...] | frozenset[str], default: str) -> str:
    """Return the choice that value spells, in any case, or else the default."""
    choice = value.strip().lower() if isinstance(value, str) else default
    return choice if choice in choices else default


def save_media(folder: Path, prefix: str, extension: str, data: bytes) -> Path:
    """Write data to a new file in folder."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{prefix}_{time.strftime('%Y%m%d_%H%M%S')}_{os.urandom(4).hex()}.{extension}"
    path.write_bytes(data)
    return path
