// Package transcript reads what Claude Code wrote about a run and judges it:
// how it ended, what it cost, whether it looped, whether its last message is
// borne out, and what should follow.
//
// [Read] reduces an execution file of any size to a [Digest] in one pass and
// bounded memory. [Judge] turns that into a [Verdict] and a ledger entry.
package transcript

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// ErrNotExecution reports a file that has content but nothing of a run in it.
var ErrNotExecution = errors.New("it is not Claude Code's output; give claude-code-action's execution_file, " +
	"or the output of claude -p --output-format stream-json --verbose")

// A Digest is what is kept of one attempt. The zero Digest stands for an
// attempt that left no file.
type Digest struct {
	SessionID string
	Model     string
	Turns     int // model round trips, not counting subagents'
	Steps     int // tool calls, likewise
	Failures  Failures
	Denials   map[string]int // denied calls, by tool
	// FinalMessage is the agent's answer or, if it was cut short, the last
	// thing it said. It never enters the ledger.
	FinalMessage string
	Commented    bool // it wrote through the comment tool of claude-code-action
	Warnings     []string

	firstUUID   string
	root        string
	ended       time.Time
	duration    time.Duration
	end         *entry       // the closing result, if there is one
	answered    bool         // FinalMessage closes the run
	unfinished  runs.Finding // why a run that reports success is not done
	rateLimit   rateLimit    // the latest word on the subscription
	downServers []string     // tool servers that failed to start
	spending    spending
	loops       []Finding
	lastLoop    int // the last step that was part of a loop
	allow       []string
	facts       facts
	posts       posts
}

// Failures counts the tool calls that failed, by whether a retry might cure them.
type Failures struct {
	Passing int `json:"passing"`
	Lasting int `json:"lasting"`
}

// Read digests an execution file: a JSON array or JSON Lines, whole or cut off.
func Read(r io.Reader, cfg config.Config) (Digest, error) {
	frames := newFramer(text.NewReader(r))
	d := newDigester(cfg)
	known, foreign := 0, false
	for {
		frame, err := frames.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return Digest{}, err
		}
		var e entry
		// A field of an unexpected type is skipped, and the rest still decoded.
		err = json.Unmarshal(frame, &e)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && e.Type == "result" &&
			!strings.Contains(wrong.Field, "tool_input") {
			d.Warnings = []string{"some of the result's figures were skipped: " + text.ExplainJSON(frame, err).Error()}
		}
		if _, broken := errors.AsType[*json.SyntaxError](err); broken {
			frames.damaged++
		} else if d.add(&e) {
			known++
		} else {
			foreign = true
		}
	}
	if known == 0 && (foreign || frames.stray) {
		return Digest{}, ErrNotExecution
	}
	if frames.damaged > 0 {
		d.Warnings = append(d.Warnings, "skipped "+text.Count(frames.damaged, "damaged or cut-off record"))
	}
	return d.finish(), nil
}
