package protocol

import (
	"bytes"
	"encoding/json"
)

// Decode is [json.Unmarshal] for values that are passed on: a number in an interface becomes
// a [json.Number], and so keeps its digits. Ids of chats and users do not fit a float64.
func Decode(text []byte, value any) error {
	// A Decoder would not mind what follows the first value.
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(value)
}
