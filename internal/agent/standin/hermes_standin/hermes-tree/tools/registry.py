"""Tool results."""

from __future__ import annotations

import json


def tool_result(data: object = None, **kwargs: object) -> str:
    return json.dumps(kwargs if data is None else data, ensure_ascii=False)


def tool_error(message: object, **extra: object) -> str:
    return tool_result({"error": str(message), **extra})
