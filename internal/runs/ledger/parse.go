package ledger

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
)

// Limits on a ledger file and on what one line may hold.
const (
	MaxBytes     = 100 << 20 // the most that GitHub serves
	MaxEntries   = 250_000   // years of a busy repository; an entry in memory can be ten times its line
	MaxLineBytes = 64 << 10
	MaxFindings  = 20
	MaxDollars   = 1_000_000
	MaxNames     = 32  // models or denied tools
	MaxText      = 500 // characters in any string

	maxTurns    = 10_000_000
	maxTokens   = 1e12
	maxWarnings = 10
)

// ErrTooLong reports a ledger of over [MaxEntries] entries.
var ErrTooLong = fmt.Errorf("it has over %s entries; delete old ones", text.Commas(MaxEntries))

// Parse reads every line of a ledger; [Runs] then gives one entry a run. A
// damaged line is skipped, and a warning says which and why.
func Parse(r io.Reader) (entries []Entry, warnings []string, err error) {
	limited := &io.LimitedReader{R: r, N: MaxBytes + 1}
	skipped := 0
	for line, err := range text.Lines(limited, MaxLineBytes) {
		if err != nil {
			return nil, nil, err
		}
		if line.Warning != nil {
			warnings = append(warnings, fmt.Sprintf("line %d: %v", line.Number, line.Warning))
		}
		entry, err := parseLine(line)
		if err == nil {
			if entries = append(entries, entry); len(entries) > MaxEntries {
				return nil, nil, ErrTooLong
			}
		} else if skipped++; skipped <= maxWarnings {
			warnings = append(warnings, fmt.Sprintf("line %d skipped: %v", line.Number, err))
		}
	}
	if limited.N == 0 {
		return nil, nil, text.TooLargeError{Limit: MaxBytes}
	}
	if skipped > maxWarnings {
		warnings = append(warnings, text.Count(skipped-maxWarnings, "more line")+" skipped")
	}
	return entries, warnings, nil
}

// An imported line comes from a script or a spreadsheet, where 12 may be
// written 12.0 or "12", and a time may be only a date.
type imported struct {
	Entry
	At       string      `json:"time"`
	Turns    json.Number `json:"turns"`
	MaxTurns json.Number `json:"max_turns"`
	CostUSD  json.Number `json:"cost_usd"`

	Attempt    integer            `json:"attempt"`
	Issue      integer            `json:"issue"`
	RunID      integer            `json:"run_id"`
	RunAttempt integer            `json:"run_attempt"`
	DurationMS integer            `json:"duration_ms"`
	Denials    map[string]integer `json:"denials"`
	Tokens     map[string]struct {
		Input, Output integer
		CacheRead     integer `json:"cache_read"`
		CacheWrite    integer `json:"cache_write"`
	} `json:"tokens"`
}

// An integer is a whole number, however it is written. What is none becomes -1, which validate refuses.
type integer int64

func (c *integer) UnmarshalJSON(data []byte) error {
	var number json.Number
	*c = -1
	if json.Unmarshal(data, &number) == nil {
		*c = integer(whole(number, 1<<53))
	}
	return nil
}

func (raw imported) withCounts() Entry {
	e := raw.Entry
	e.Turns, e.MaxTurns = int(whole(raw.Turns, maxTurns)), int(whole(raw.MaxTurns, maxTurns))
	e.Attempt, e.Issue, e.RunAttempt = int(raw.Attempt), int(raw.Issue), int(raw.RunAttempt)
	e.RunID, e.DurationMS = int64(raw.RunID), int64(raw.DurationMS)
	if len(raw.Denials) > 0 {
		e.Denials = map[string]int{}
	}
	for tool, n := range raw.Denials {
		e.Denials[tool] = int(n)
	}
	if len(raw.Tokens) > 0 {
		e.Tokens = map[string]Tokens{}
	}
	for model, t := range raw.Tokens {
		e.Tokens[model] = Tokens{int64(t.Input), int64(t.Output), int64(t.CacheRead), int64(t.CacheWrite)}
	}
	return e
}

func parseLine(line text.Line) (Entry, error) {
	if line.Err != nil {
		return Entry{}, line.Err
	}
	var raw imported
	data := jsontext.Value(line.Text)
	err := json.Unmarshal(data, &raw)
	if err != nil && data.Format(jsontext.CanonicalizeRawFloats(true)) == nil { // which makes 12 of 12.0, in any field
		raw = imported{}
		err = json.Unmarshal(data, &raw)
	}
	if raw.Version > Version {
		return Entry{}, fmt.Errorf("it is in format %d; upgrade scopefit to read it", raw.Version)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return Entry{}, text.ExplainJSON(data, err)
	}
	if err != nil {
		return Entry{}, errors.New("it is not a whole JSON object with numbers for turns and cost; write one object a line")
	}
	if raw.Mode == "" || raw.Outcome == "" || raw.Turns == "" {
		return Entry{}, errors.New(`it needs "mode", "turns" and "outcome"`)
	}
	e := raw.withCounts()
	e.Outcome = agent.Outcome(strings.ToLower(strings.TrimSpace(string(e.Outcome))))
	if raw.CostUSD != "" {
		dollars, _ := raw.CostUSD.Float64() // too large a one is infinite, which validate refuses
		e.CostUSD = &dollars
	}
	if e.Mode, err = agent.ParseMode(string(e.Mode)); err != nil {
		return Entry{}, err
	}
	if e.At, err = ParseTime(raw.At); err != nil {
		return Entry{}, err
	}
	return e, e.validate()
}

// whole gives 0 for a missing number, and -1, which validate refuses, for one
// that is no count.
func whole(number json.Number, most float64) int64 {
	n, err := cmp.Or(number, "0").Float64()
	if err != nil || n != math.Trunc(n) || math.Abs(n) > most {
		return -1
	}
	return int64(n)
}

// ParseTime reads a time or a date, in UTC unless it says otherwise. Nothing
// gives the zero time.
func ParseTime(s string) (time.Time, error) {
	if s = strings.TrimSpace(s); s == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", time.DateTime, time.DateOnly, "2006/01/02"} {
		if at, err := time.Parse(layout, s); err == nil && at.Year() > 1970 && at.Year() < 9999 {
			return at.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("unknown time %q; write it like 2026-12-01 or 2026-12-01T09:30:00Z", text.Truncate(s, 40))
}

func (e Entry) validate() error {
	outcomes := []agent.Outcome{agent.Success, agent.MaxTurns, agent.MaxBudget, agent.APIError, agent.Error, agent.Incomplete}
	dollars := func(n float64) bool { return n >= 0 && n <= MaxDollars }
	switch {
	case !slices.Contains(agent.Modes(), e.Mode):
		return errors.New(`"mode" must be ask, review, plan or implement`)
	case !slices.Contains(outcomes, e.Outcome):
		return fmt.Errorf("unknown outcome %q; use success, max_turns, max_budget, api_error, error or incomplete", text.Truncate(string(e.Outcome), 40))
	case !slices.Contains([]Next{"", Done, Extend, Retry, Stop}, e.Next):
		return errors.New(`"next" must be done, extend, retry or stop`)
	case min(e.Turns, e.MaxTurns) < 0 || max(e.Turns, e.MaxTurns) > maxTurns:
		return fmt.Errorf(`"turns" and "max_turns" must be whole numbers from 0 to %s`, text.Commas(maxTurns))
	case e.CostUSD != nil && !dollars(*e.CostUSD), !dollars(e.BudgetUSD):
		return fmt.Errorf(`"cost_usd" and "budget_usd" must be from 0 to %s`, text.Commas(MaxDollars))
	case min(e.Attempt, e.Issue, e.RunAttempt) < 0 || min(e.RunID, e.DurationMS) < 0:
		return errors.New(`"issue", "attempt", "run_id", "run_attempt" and "duration_ms" must be whole and not negative`)
	case len(e.Findings) > MaxFindings || len(e.Tokens) > MaxNames || len(e.Denials) > MaxNames:
		return fmt.Errorf("it has over %d findings, or over %d models or tools", MaxFindings, MaxNames)
	case slices.ContainsFunc(e.strings(), func(s string) bool { return text.Truncate(s, MaxText) != s }):
		return fmt.Errorf("a string in it is over %d characters", MaxText)
	}
	for _, t := range e.Tokens {
		if min(t.Input, t.Output, t.CacheRead, t.CacheWrite) < 0 || max(t.Input, t.Output, t.CacheRead, t.CacheWrite) > maxTokens {
			return errors.New(`a count in "tokens" is negative, not whole or absurdly large`)
		}
	}
	return nil
}

func (e Entry) strings() []string {
	all := []string{e.ID, e.Repository, e.Workflow, e.Job, e.RequestID, e.Requester, e.Session, e.File, e.Branch, e.Model, e.Reason, e.Predicted.Profile}
	for _, f := range e.Findings {
		all = append(all, string(f.Kind), f.Tool, f.Path)
	}
	return slices.AppendSeq(slices.AppendSeq(all, maps.Keys(e.Tokens)), maps.Keys(e.Denials))
}
