"""The base class of image generators, and their results."""

from __future__ import annotations

from abc import abstractmethod
from base64 import b64decode
from pathlib import Path

from hermes_constants import get_hermes_home
from hermes_standin.bases import MediaProvider, one_of, save_media

VALID_ASPECT_RATIOS = ("landscape", "square", "portrait")
DEFAULT_ASPECT_RATIO = "landscape"


class ImageGenProvider(MediaProvider):
    @abstractmethod
    def generate(
        self,
        prompt: str,
        aspect_ratio: str = DEFAULT_ASPECT_RATIO,
        *,
        image_url: str | None = None,
        reference_image_urls: list[str] | None = None,
        **kwargs: object,
    ) -> dict[str, object]: ...

    def capabilities(self) -> dict[str, object]:
        return {"modalities": ["text"], "max_reference_images": 0}


def resolve_aspect_ratio(value: object) -> str:
    return one_of(value, VALID_ASPECT_RATIOS, DEFAULT_ASPECT_RATIO)


def save_b64_image(b64_data: str, *, prefix: str = "image", extension: str = "png") -> Path:
    return save_media(get_hermes_home() / "cache" / "images", prefix, extension, b64decode(b64_data))


def success_response(
    *,
    image: str,
    model: str,
    prompt: str,
    aspect_ratio: str,
    provider: str,
    modality: str = "text",
    extra: dict[str, object] | None = None,
) -> dict[str, object]:
    request = dict(model=model, prompt=prompt, aspect_ratio=aspect_ratio, provider=provider, modality=modality)
    return {**(extra or {}), **request, "success": True, "image": image}


def error_response(
    *,
    error: str,
    error_type: str = "provider_error",
    provider: str = "",
    model: str = "",
    prompt: str = "",
    aspect_ratio: str = DEFAULT_ASPECT_RATIO,
) -> dict[str, object]:
    request = dict(model=model, prompt=prompt, aspect_ratio=aspect_ratio, provider=provider)
    return dict(request, success=False, image=None, error=error, error_type=error_type)
