package chat

import "encoding/json"

// Size returns how many bytes the session's history has as JSON.
func (s *Session) Size() int {
	text, _ := json.Marshal(s.history) // it has been sent to the model
	return len(text)
}
