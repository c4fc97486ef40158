"""The base class of video generators, and their results."""

from __future__ import annotations

from abc import abstractmethod
from base64 import b64decode
from pathlib import Path

from hermes_constants import get_hermes_home
from hermes_standin.bases import MediaProvider, save_media

COMMON_ASPECT_RATIOS = ("16:9", "9:16", "1:1", "4:3", "3:4", "3:2", "2:3")
COMMON_RESOLUTIONS = ("480p", "540p", "720p", "1080p")
DEFAULT_ASPECT_RATIO = "16:9"
DEFAULT_RESOLUTION = "720p"


class VideoGenProvider(MediaProvider):
    @abstractmethod
    def generate(
        self,
        prompt: str,
        *,
        model: str | None = None,
        image_url: str | None = None,
        reference_image_urls: list[str] | None = None,
        duration: int | None = None,
        aspect_ratio: str = DEFAULT_ASPECT_RATIO,
        resolution: str = DEFAULT_RESOLUTION,
        negative_prompt: str | None = None,
        audio: bool | None = None,
        seed: int | None = None,
        **kwargs: object,
    ) -> dict[str, object]: ...

    def capabilities(self) -> dict[str, object]:
        return dict(
            modalities=["text"],
            aspect_ratios=[*COMMON_ASPECT_RATIOS],
            resolutions=[*COMMON_RESOLUTIONS],
            min_duration=1,
            max_duration=10,
            supports_audio=False,
            supports_negative_prompt=False,
            max_reference_images=0,
        )


def save_bytes_video(raw: bytes, *, prefix: str = "video", extension: str = "mp4") -> Path:
    return save_media(get_hermes_home() / "cache" / "videos", prefix, extension, raw)


def save_b64_video(b64_data: str, *, prefix: str = "video", extension: str = "mp4") -> Path:
    return save_bytes_video(b64decode(b64_data), prefix=prefix, extension=extension)


def success_response(
    *,
    video: str,
    model: str,
    prompt: str,
    modality: str = "text",
    aspect_ratio: str = "",
    duration: int = 0,
    provider: str,
    extra: dict[str, object] | None = None,
) -> dict[str, object]:
    request = dict(model=model, prompt=prompt, aspect_ratio=aspect_ratio, provider=provider, modality=modality)
    return {**(extra or {}), **request, "success": True, "video": video, "duration": int(duration or 0)}


def error_response(
    *,
    error: str,
    error_type: str = "provider_error",
    provider: str = "",
    model: str = "",
    prompt: str = "",
    aspect_ratio: str = "",
) -> dict[str, object]:
    request = dict(model=model, prompt=prompt, aspect_ratio=aspect_ratio, provider=provider)
    return dict(request, success=False, video=None, error=error, error_type=error_type)
