"""Read the kanban board."""

from hermes_cli import kanban_db as kb
from hermes_cli.kanban_db import KanbanDbCorruptError


def tasks(status):
    try:
        with kb.connect_closing() as conn:
            return kb.list_tasks(conn, status=status)
    except KanbanDbCorruptError:
        return []


def is_stuck(task):
    return task.consecutive_failures >= kb.DEFAULT_SPAWN_FAILURE_LIMIT
