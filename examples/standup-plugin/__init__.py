"""Stand-up reports from the Hermes kanban board."""

from .tools import SCHEMA, standup_report


def register(ctx):
    ctx.register_tool("standup_report", "standup", SCHEMA, standup_report)
