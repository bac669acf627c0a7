// Package claudetest runs the real Claude Code against a scripted Messages API
// on a loopback port. The model's words are the test's; the tools, hooks,
// counters and errors are Claude Code's own.
//
//	api := claudetest.NewAPI(t, claudetest.Bash("make test"), claudetest.Say("Done."))
//	output := claudetest.New(t, api).Run("Fix the build", "--allowedTools", "Bash")
package claudetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Model is the one that [Claude.Run] asks for.
const Model = "claude-sonnet-4-6"

// ReplyUSD is what Claude Code charges for the tokens of one reply of [Model].
const ReplyUSD = 0.00675

// A Reply is one round trip's answer: words, tool calls or both, or an error.
type Reply struct {
	Text   string
	Calls  []Call
	Status int // of an HTTP error, in place of the rest
}

// A Call asks for a tool.
type Call struct {
	Tool  string
	Input map[string]string
}

// Say is a closing answer.
func Say(words string) Reply { return Reply{Text: words} }

// Use calls one tool.
func Use(tool string, input map[string]string) Reply { return Reply{Calls: []Call{{tool, input}}} }

// Bash runs a command.
func Bash(command string) Reply { return Use("Bash", map[string]string{"command": command}) }

// Write writes a file.
func Write(path, content string) Reply {
	return Use("Write", map[string]string{"file_path": path, "content": content})
}

// An API answers the Nth request of a conversation with the Nth reply.
type API struct {
	URL string

	tb      testing.TB
	mu      sync.Mutex
	replies []Reply
	heard   []string
	system  []string
}

// NewAPI starts an API that stops with the test. A request beyond its script
// fails the test.
func NewAPI(tb testing.TB, replies ...Reply) *API {
	api := &API{tb: tb, replies: replies}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/messages", api.serve)
	server := httptest.NewServer(routes)
	tb.Cleanup(server.Close)
	api.URL = server.URL
	return api
}

// Script adds replies to the end of the script.
func (api *API) Script(replies ...Reply) {
	api.mu.Lock()
	defer api.mu.Unlock()
	api.replies = append(api.replies, replies...)
}

// Heard gives, for each request so far, all the text of its conversation:
// prompts, tool results and what hooks added, but not the model's own part.
func (api *API) Heard() []string {
	api.mu.Lock()
	defer api.mu.Unlock()
	return slices.Clone(api.heard)
}

// SystemPrompts gives the system prompt of each request so far.
func (api *API) SystemPrompts() []string {
	api.mu.Lock()
	defer api.mu.Unlock()
	return slices.Clone(api.system)
}

type request struct {
	System   json.RawMessage   `json:"system"`
	Model    string            `json:"model"`
	Tools    []json.RawMessage `json:"tools"`
	Messages []struct {
		Role    string          `json:"role"`
		Content json.RawMessage `json:"content"`
	} `json:"messages"`
}

func (api *API) serve(w http.ResponseWriter, r *http.Request) {
	var req request
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	number, reply := api.next(req)
	if reply.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		fmt.Fprint(w, `{"type":"error","error":{"type":"api_error","message":"scripted failure"}}`)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	reply.stream(w, number, req.Model)
}

func (api *API) next(req request) (number int, reply Reply) {
	if len(req.Tools) == 0 {
		return 0, Say("OK") // an errand of Claude Code's own, such as naming the session
	}
	var system, heard strings.Builder
	writeText(&system, req.System)
	for _, m := range req.Messages {
		if m.Role != "assistant" {
			writeText(&heard, m.Content)
		}
	}
	api.mu.Lock()
	defer api.mu.Unlock()
	api.system = append(api.system, system.String())
	api.heard = append(api.heard, heard.String())
	if number = len(api.heard); number > len(api.replies) {
		api.tb.Errorf("Claude Code made request %d, and the script has %d replies", number, len(api.replies))
		return number, Reply{Status: http.StatusBadRequest}
	}
	return number, api.replies[number-1]
}

// writeText takes content that is a string or a list of blocks.
func writeText(out *strings.Builder, content json.RawMessage) {
	var blocks []struct {
		Text    json.RawMessage `json:"text"`
		Content json.RawMessage `json:"content"`
	}
	var text string
	if json.Unmarshal(content, &text) == nil {
		out.WriteString(text + "\n")
	} else if json.Unmarshal(content, &blocks) == nil {
		for _, b := range blocks {
			writeText(out, b.Text)
			writeText(out, b.Content)
		}
	}
}

// stream sends the reply as server-sent events.
func (reply Reply) stream(w io.Writer, number int, model string) {
	send := func(kind, format string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fmt.Sprintf(format, args...))
	}
	index := 0
	block := func(start, delta string) {
		send("content_block_start", `,"index":%d,"content_block":%s`, index, start)
		send("content_block_delta", `,"index":%d,"delta":%s`, index, delta)
		send("content_block_stop", `,"index":%d`, index)
		index++
	}
	send("message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],`+
		`"usage":{"input_tokens":1000,"cache_creation_input_tokens":200,"cache_read_input_tokens":5000,"output_tokens":1}}`, number, encode(model))
	if reply.Text != "" {
		block(`{"type":"text","text":""}`, `{"type":"text_delta","text":`+encode(reply.Text)+`}`)
	}
	stop := "end_turn"
	for _, call := range reply.Calls {
		stop = "tool_use"
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":%s,"input":{}}`, number, index, encode(call.Tool)),
			`{"type":"input_json_delta","partial_json":`+encode(encode(call.Input))+`}`)
	}
	send("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":100}`, stop)
	send("message_stop", "")
}

func encode[T string | map[string]string](value T) string {
	data, _ := json.Marshal(value) // strings always encode
	return string(data)
}
