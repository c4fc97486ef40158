"""The standup_report tool."""

import json

from . import board, session

SCHEMA = {
    "name": "standup_report",
    "description": "List the tasks that are running, and those that are stuck.",
    "parameters": {"type": "object", "properties": {}},
}


def standup_report(args, session_id="", **kwargs):
    session.bind(session_id)
    return json.dumps(
        {
            "running": [task.title for task in board.tasks("running")],
            "stuck": [task.title for task in board.tasks("blocked") if board.is_stuck(task)],
        }
    )
