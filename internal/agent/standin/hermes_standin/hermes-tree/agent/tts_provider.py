"""The base class of speech output."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator

from hermes_standin.bases import MediaProvider, first_id, one_of

DEFAULT_OUTPUT_FORMAT = "mp3"
VALID_OUTPUT_FORMATS = frozenset({"flac", "mp3", "ogg", "opus", "wav"})


def resolve_output_format(value: object) -> str:
    return one_of(value, VALID_OUTPUT_FORMATS, DEFAULT_OUTPUT_FORMAT)


class TTSProvider(MediaProvider):
    @abstractmethod
    def synthesize(
        self,
        text: str,
        output_path: str,
        *,
        voice: str | None = None,
        model: str | None = None,
        speed: float | None = None,
        format: str = DEFAULT_OUTPUT_FORMAT,
        **extra: object,
    ) -> str: ...

    def list_voices(self) -> list[dict[str, object]]:
        return []

    def default_voice(self) -> object:
        return first_id(self.list_voices())

    def stream(
        self, text: str, *, voice: str | None = None, model: str | None = None, format: str = "opus", **extra: object
    ) -> Iterator[bytes]:
        raise NotImplementedError(f"{self.name} cannot stream speech")

    @property
    def voice_compatible(self) -> bool:
        return False
