package ledger

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// Limits on a ledger file and on what one line may hold.
const (
	MaxBytes     = 100 << 20 // the most that GitHub serves
	MaxEntries   = 250_000   // years of a busy repository; an entry in memory can be ten times its line
	MaxLineBytes = 64 << 10
	maxWarnings  = 10
)

// ErrTooLong reports a ledger of over [MaxEntries] entries.
var ErrTooLong = fmt.Errorf("it has over %s entries; delete old ones", text.Commas(MaxEntries))

// Parse reads every line of a ledger; [runs.Latest] then gives one entry a run. A
// damaged line is skipped, and a warning says which and why.
func Parse(r io.Reader) (entries []runs.Run, warnings []string, err error) {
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
	runs.Run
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

// An integer is a whole number, however it is written. What is none becomes -1, which Validate refuses.
type integer int64

func (c *integer) UnmarshalJSON(data []byte) error {
	var number json.Number
	*c = -1
	if json.Unmarshal(data, &number) == nil {
		*c = integer(whole(number, 1<<53))
	}
	return nil
}

func (raw imported) withCounts() runs.Run {
	e := raw.Run
	e.Turns, e.MaxTurns = int(whole(raw.Turns, runs.MaxTurns)), int(whole(raw.MaxTurns, runs.MaxTurns))
	e.Attempt, e.Issue, e.RunAttempt = int(raw.Attempt), int(raw.Issue), int(raw.RunAttempt)
	e.RunID, e.DurationMS = int64(raw.RunID), int64(raw.DurationMS)
	if len(raw.Denials) > 0 {
		e.Denials = map[string]int{}
	}
	for tool, n := range raw.Denials {
		e.Denials[tool] = int(n)
	}
	if len(raw.Tokens) > 0 {
		e.Tokens = map[string]runs.Tokens{}
	}
	for model, t := range raw.Tokens {
		e.Tokens[model] = runs.Tokens{Input: int64(t.Input), Output: int64(t.Output), CacheRead: int64(t.CacheRead), CacheWrite: int64(t.CacheWrite)}
	}
	return e
}

func parseLine(line text.Line) (runs.Run, error) {
	if line.Err != nil {
		return runs.Run{}, line.Err
	}
	var raw imported
	data := jsontext.Value(line.Text)
	err := json.Unmarshal(data, &raw)
	if err != nil && data.Format(jsontext.CanonicalizeRawFloats(true)) == nil { // which makes 12 of 12.0, in any field
		raw = imported{}
		err = json.Unmarshal(data, &raw)
	}
	if raw.Version > runs.Version {
		return runs.Run{}, fmt.Errorf("it is in format %d; upgrade scopefit to read it", raw.Version)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return runs.Run{}, text.ExplainJSON(data, err)
	}
	if err != nil {
		return runs.Run{}, errors.New("it is not a whole JSON object with numbers for turns and cost; write one object a line")
	}
	if raw.Mode == "" || raw.Outcome == "" || raw.Turns == "" {
		return runs.Run{}, errors.New(`it needs "mode", "turns" and "outcome"`)
	}
	e := raw.withCounts()
	e.Outcome = agent.Outcome(strings.ToLower(strings.TrimSpace(string(e.Outcome))))
	if raw.CostUSD != "" {
		dollars, _ := raw.CostUSD.Float64() // too large a one is infinite, which Validate refuses
		e.CostUSD = &dollars
	}
	if e.Mode, err = agent.ParseMode(string(e.Mode)); err != nil {
		return runs.Run{}, err
	}
	if e.At, err = ParseTime(raw.At); err != nil {
		return runs.Run{}, err
	}
	return e, e.Validate()
}

// whole gives 0 for a missing number, and -1, which Validate refuses, for one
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
