from tools.approval import set_current_session_key
set_current_session_key("demo")
