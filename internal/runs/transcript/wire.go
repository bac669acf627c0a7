package transcript

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
)

// An entry holds the fields in use of any line of Claude Code's output.
type entry struct {
	Type      string  `json:"type"`
	UUID      string  `json:"uuid"`
	SessionID string  `json:"session_id"`
	Timestamp string  `json:"timestamp"`
	Parent    string  `json:"parent_tool_use_id"` // set within a subagent
	Message   message `json:"message"`

	Permissions []permission `json:"tool_result_meta"` // of user

	Cwd     string                          `json:"cwd"`         // of system/init
	Model   string                          `json:"model"`       // of system/init
	Servers []struct{ Name, Status string } `json:"mcp_servers"` // of system/init

	Tasks     []backgroundTask `json:"tasks"` // of system/background_tasks_changed
	RateLimit rateLimit        `json:"rate_limit_info"`

	result
}

type backgroundTask struct {
	Type string `json:"task_type"`
}

type rateLimit struct {
	Status       string `json:"status"`
	ResetsAt     int64  `json:"resetsAt"` // Unix time
	UsingOverage bool   `json:"isUsingOverage"`
}

type permission struct {
	ID     string `json:"id"` // of the tool_use
	Answer struct {
		Decision string `json:"decision"`
	} `json:"permission_decision"`
}

func (e *entry) rejected(toolUseID string) bool {
	return slices.ContainsFunc(e.Permissions[:min(len(e.Permissions), maxPending)], func(p permission) bool {
		return p.ID == toolUseID && p.Answer.Decision == "reject"
	})
}

type message struct {
	ID      string  `json:"id"`
	Model   string  `json:"model"`
	Content []block `json:"content"` // a prompt's is a string, and is skipped
	Usage   struct {
		usage
		Writes struct {
			Hour int64 `json:"ephemeral_1h_input_tokens"`
		} `json:"cache_creation"`
	} `json:"usage"`
}

// synthetic is the model of a message that Claude Code made up to report an
// API failure. It was no round trip.
const synthetic = "<synthetic>"

type result struct {
	runs.Result
	DurationMS   int64                 `json:"duration_ms"`
	TotalCostUSD *float64              `json:"total_cost_usd"`
	Usage        usage                 `json:"usage"` // of this attempt's main loop only
	ModelUsage   map[string]modelUsage `json:"modelUsage"`
	SinceLast    map[string]modelUsage `json:"model_usage_since_last_result"`
	Denials      []denial              `json:"permission_denials"`
	Subagents    struct {
		Spawned, Completed, Failed int
		Background                 int `json:"started_in_background"`
	} `json:"subagent_stats"`
}

type denial struct {
	Tool  string    `json:"tool_name"`
	ID    string    `json:"tool_use_id"`
	Input toolInput `json:"tool_input"`
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

type modelUsage struct {
	Input      int64   `json:"inputTokens"`
	Output     int64   `json:"outputTokens"`
	CacheRead  int64   `json:"cacheReadInputTokens"`
	CacheWrite int64   `json:"cacheCreationInputTokens"`
	CostUSD    float64 `json:"costUSD"`
}

// Content is a tool's result: a string, or a list of texts and images.
type Content []part

type part struct {
	Text   string `json:"text"`
	Source struct {
		Data string `json:"data"`
	} `json:"source"` // of an image
}

// A block is one piece of a message.
type block struct {
	Type string `json:"type"`
	Text string `json:"text"`

	ID    string          `json:"id"` // of tool_use
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`

	ToolUseID string  `json:"tool_use_id"` // of tool_result
	Content   Content `json:"content"`
	IsError   bool    `json:"is_error"`
}

// UnmarshalJSON keeps a shape that it does not know as text, so that results
// can still be compared.
func (c *Content) UnmarshalJSON(data []byte) error {
	var text string
	switch {
	case data[0] == '[' && json.Unmarshal(data, (*[]part)(c)) == nil:
	case json.Unmarshal(data, &text) == nil:
		*c = Content{{Text: text}}
	default:
		*c = Content{{Text: string(data)}}
	}
	return nil
}

// String is the text of the content. An image is named by its checksum.
func (c Content) String() string {
	parts := make([]string, 0, len(c))
	for _, b := range c {
		if b.Text != "" {
			parts = append(parts, b.Text)
		} else if b.Source.Data != "" {
			parts = append(parts, "image_"+digest(b.Source.Data))
		}
	}
	return strings.Join(parts, "\n")
}

// toolInput holds the arguments of Claude Code's own tools that say what a
// call does.
type toolInput struct {
	Command      string `json:"command"`
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	Content      string `json:"content"`
	NewSource    string `json:"new_source"`
	replacement
	Edits []replacement `json:"edits"`

	Todos  []struct{ Status string } `json:"todos"`
	TaskID string                    `json:"taskId"`
	Status string                    `json:"status"`
}

type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
}

// texts gives what an edit took out and what it put in.
func (in toolInput) texts() (before, after string) {
	var old, added strings.Builder
	added.WriteString(in.Content + in.NewSource)
	for _, edit := range append(in.Edits, in.replacement) {
		old.WriteString(edit.Old)
		added.WriteString(edit.New)
	}
	return old.String(), added.String()
}

func (e *entry) time() time.Time {
	at, _ := time.Parse(time.RFC3339, e.Timestamp) // older versions write none
	return at
}
