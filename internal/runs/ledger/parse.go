package ledger

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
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
	file, err := parse(r)
	return file.entries, file.warnings, err
}

func parse(r io.Reader) (file parsed, err error) {
	limited := &io.LimitedReader{R: r, N: MaxBytes + 1}
	skipped := 0
	for line, err := range text.Lines(limited, MaxLineBytes) {
		if err != nil {
			return parsed{}, err
		}
		if line.Warning != nil {
			file.warnings = append(file.warnings, fmt.Sprintf("line %d: %v", line.Number, line.Warning))
		}
		entry, err := parseLine(line)
		switch {
		case err != nil:
			if skipped++; skipped <= maxWarnings {
				file.warnings = append(file.warnings, fmt.Sprintf("line %d skipped: %v", line.Number, err))
			}
		case entry.Receipt != nil:
			file.receipts = append(file.receipts, *entry.Receipt)
		default:
			file.entries = append(file.entries, entry.Run)
		}
		if max(len(file.entries), len(file.receipts)) > MaxEntries {
			return parsed{}, ErrTooLong
		}
	}
	if limited.N == 0 {
		return parsed{}, text.TooLargeError{Limit: MaxBytes}
	}
	if skipped > maxWarnings {
		file.warnings = append(file.warnings, text.Count(skipped-maxWarnings, "more line")+" skipped")
	}
	return file, nil
}

// lenient decodes a line that may come from a script or a spreadsheet, where 12 may
// be written 12.0 or "12", and a time may be only a date.
var lenient = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true),
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFunc(decodeNumber[int]),
		json.UnmarshalFunc(decodeNumber[int64]),
		json.UnmarshalFunc(decodeNumber[float64]),
		json.UnmarshalFunc(decodeTime),
	)),
)

func decodeNumber[T int | int64 | float64](data []byte, into *T) error {
	if string(data) == "null" {
		return nil
	}
	n, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	if err != nil || math.Abs(n) > 1<<53 || float64(T(n)) != n {
		kind := "whole numbers"
		if _, decimal := any(into).(*float64); decimal {
			kind = "numbers"
		}
		return text.BadJSONValue(fmt.Sprintf("takes %s, not %s", kind, text.Truncate(string(data), 40)))
	}
	*into = T(n)
	return nil
}

func decodeTime(data []byte, into *time.Time) (err error) {
	var written string
	if err = json.Unmarshal(data, &written); err != nil {
		written = string(data)
	}
	if *into, err = ParseTime(written); err != nil {
		return text.BadJSONValue("is an " + err.Error())
	}
	return nil
}

func parseLine(line text.Line) (storedLine, error) {
	if line.Err != nil {
		return storedLine{}, line.Err
	}
	const missing = math.MinInt
	run := storedLine{Run: runs.Run{Turns: missing}}
	err := json.Unmarshal([]byte(line.Text), &run, lenient)
	wrong, _ := errors.AsType[*json.SemanticError](err)
	switch {
	case run.Version > runs.Version:
		return run, fmt.Errorf("it is in format %d; upgrade scopefit to read it", run.Version)
	case wrong != nil && wrong.JSONPointer != "":
		return run, text.ExplainJSON(nil, err)
	case err != nil:
		return run, errors.New("it is not a whole JSON object; write one object a line")
	case run.Mode == "" || run.Outcome == "" || run.Turns == missing:
		return run, errors.New(`it needs "mode", "turns" and "outcome"`)
	}
	run.Outcome = agent.Outcome(strings.ToLower(strings.TrimSpace(string(run.Outcome))))
	if run.Mode, err = agent.ParseMode(string(run.Mode)); err != nil {
		return run, err
	}
	return run, run.Validate()
}

// ParseTime reads a time or a date, in UTC unless it says otherwise. Nothing
// gives the zero time.
func ParseTime(s string) (time.Time, error) {
	if s = strings.TrimSpace(s); s == "" {
		return time.Time{}, nil
	}
	layouts := []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00",
		time.DateTime, time.DateOnly, "2006/01/02",
	}
	for _, layout := range layouts {
		if at, err := time.Parse(layout, s); err == nil && at.Year() > 1970 && at.Year() < 9999 {
			return at.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("unknown time %q; write it like 2026-12-01 or 2026-12-01T09:30:00Z", text.Truncate(s, 40))
}
