"""The base class of speech recognition."""

from __future__ import annotations

from abc import abstractmethod

from hermes_standin.bases import MediaProvider


class TranscriptionProvider(MediaProvider):
    @abstractmethod
    def transcribe(
        self, file_path: str, *, model: str | None = None, language: str | None = None, **extra: object
    ) -> dict[str, object]: ...
