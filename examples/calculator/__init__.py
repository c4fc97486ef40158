"""A calculator plugin: one tool and one slash command. It imports nothing from Hermes, so no move can break it."""

from __future__ import annotations

import json
from typing import Any

from .arithmetic import evaluate

SCHEMA = {
    "name": "calculate",
    "description": "Evaluate arithmetic with numbers, parentheses and + - * / % **.",
    "parameters": {
        "type": "object",
        "properties": {"expression": {"type": "string", "description": "For example (2 + 4) * 7"}},
        "required": ["expression"],
    },
}


def calculate(args: dict[str, Any], **kwargs: Any) -> str:
    """A tool returns a string, and reports a failure as a JSON object with an "error"."""
    try:
        return json.dumps({"result": evaluate(str(args.get("expression", "")))})
    except ValueError as error:
        return json.dumps({"error": str(error)})


def calc(raw_args: str) -> str:
    try:
        return str(evaluate(raw_args))
    except ValueError as error:
        return str(error)


def register(ctx: Any) -> None:
    ctx.register_tool(name="calculate", toolset="calculator", schema=SCHEMA, handler=calculate)
    ctx.register_command("calc", calc, description="Evaluate arithmetic", args_hint="EXPRESSION")
