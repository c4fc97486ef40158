package protocol

import "strings"

// HookNames returns the names of Hermes's hooks, as of its latest release.
func HookNames() []string {
	return strings.Fields(`
		pre_tool_call post_tool_call transform_tool_result transform_terminal_output
		pre_llm_call transform_llm_output post_llm_call pre_verify
		pre_api_request post_api_request api_request_error pre_auxiliary_call post_auxiliary_call
		transform_api_error_classification
		on_stream_start on_stream_delta on_stream_end on_interim_message
		on_session_start on_session_open on_session_end on_session_finalize on_session_reset on_session_delete
		post_compaction agent_loop_stopped on_skill_lifecycle subagent_start subagent_stop
		pre_gateway_dispatch post_gateway_admission gateway_platform_event pre_command
		pre_approval_request post_approval_response on_human_input_request on_human_input_resolved
		pre_transcription on_room_member_activity post_curator_run
		kanban_task_claimed kanban_task_completed kanban_task_blocked
		on_kanban_worker_spawned on_kanban_worker_exited on_kanban_worker_stale_claim
		on_kanban_task_updated on_kanban_dispatch_tick`)
}

// Lacked says in words what [Loaded.Inconclusive] lists.
func (l Loaded) Lacked() string {
	var members, placeholders, parts []string
	for _, name := range l.Inconclusive {
		if strings.HasPrefix(name, "ctx.") {
			members = append(members, name)
		} else {
			placeholders = append(placeholders, name)
		}
	}
	if len(placeholders) > 0 {
		parts = append(parts, "it used what the stand-in has only a placeholder for: "+strings.Join(placeholders, ", "))
	}
	if len(members) > 0 && l.Against == "checkout" {
		parts = append(parts, "it used what only Hermes itself can run: "+strings.Join(members, ", "))
	} else if len(members) > 0 {
		parts = append(parts, "it used what no known Hermes offers to plugins, though yours may: "+strings.Join(members, ", "))
	}
	return strings.Join(parts, "; ")
}
