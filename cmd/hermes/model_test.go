package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"
)

type object = map[string]any

// model is "model FILE". It starts an OpenAI-compatible server on loopback and sets
// $MODEL_URL. Each line of FILE answers one request:
//
//	say TEXT         a reply; TEXT may hold the escapes of a Go string
//	call TOOL JSON   a tool call
//	echo             a reply that repeats the request's last message
//	status CODE      an HTTP error, with the body that follows CODE if one does
//	redirect URL     a redirect
//	raw BODY         this body
//	hang             nothing, until the client gives up
//
// Request N is kept as requests/N: its headers, then its body.
func model(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: model FILE")
	}
	script := strings.Split(strings.TrimSpace(ts.ReadFile(args[0])), "\n")
	dir := ts.MkAbs("requests")
	ts.Check(os.RemoveAll(dir))
	ts.Check(os.Mkdir(dir, 0o700))
	var count atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := int(count.Add(1))
		body, _ := io.ReadAll(r.Body)
		var record strings.Builder
		_ = r.Header.Write(&record)
		err := os.WriteFile(filepath.Join(dir, strconv.Itoa(n)), append([]byte(record.String()), body...), 0o600)
		if err != nil || n > len(script) || r.URL.Path != "/v1/chat/completions" {
			http.Error(w, fmt.Sprintf("unexpected request %d for %s (%v)", n, r.URL.Path, err), http.StatusBadRequest)
			return
		}
		answer(w, r, script[n-1], n, body)
	}))
	ts.Defer(func() {
		server.CloseClientConnections()
		server.Close()
	})
	ts.Setenv("MODEL_URL", server.URL+"/v1")
}

// answer acts out one line of a model's script.
func answer(w http.ResponseWriter, r *http.Request, line string, n int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	message, finish := object{"role": "assistant"}, "stop"
	switch verb, rest, _ := strings.Cut(line, " "); verb {
	case "say":
		message["content"], _ = strconv.Unquote(`"` + rest + `"`)
	case "call":
		name, arguments, _ := strings.Cut(rest, " ")
		function := object{"name": name, "arguments": arguments}
		message["tool_calls"] = []object{{"id": "call-" + strconv.Itoa(n), "type": "function", "function": function}}
		finish = "tool_calls"
	case "echo":
		var request struct{ Messages []object }
		_ = json.Unmarshal(body, &request)
		message["content"] = request.Messages[len(request.Messages)-1]["content"]
	case "status":
		number, text, _ := strings.Cut(rest, " ")
		code, _ := strconv.Atoi(number)
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(code)
		_, _ = io.WriteString(w, cmp.Or(text, `{"error": {"message": "scripted failure"}}`))
		return
	case "redirect":
		http.Redirect(w, r, rest, http.StatusTemporaryRedirect)
		return
	case "raw":
		_, _ = io.WriteString(w, rest)
		return
	case "hang":
		<-r.Context().Done()
		return
	}
	_ = json.NewEncoder(w).Encode(object{
		"model": "scripted", "choices": []object{{"message": message, "finish_reason": finish}},
		"usage": object{"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7},
	})
}
