"""Tie approval prompts to the chat that asked for the report."""


def bind(session_key):
    try:
        from tools.approval import set_current_session_key
    except ImportError:  # running outside Hermes
        return
    set_current_session_key(session_key)
