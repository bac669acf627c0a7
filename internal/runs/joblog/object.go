package joblog

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/runs"
)

// masked is what the runner prints in place of a secret. Each line of a secret
// counts as one, so a secret in JSON hides every brace.
const masked = "***"

// An object is what matters of one indented JSON object: the SDK's options, the
// init message or the result. It is read a line at a time, since its braces may be masked.
type object struct {
	kind, model                 string
	ending                      runs.Result
	autoMode                    bool
	turns, maxTurns, durationMS int
	dollars, budget             *float64
	denials                     map[string]int

	key string // the last one at the top level
}

// unnamedTool stands for the denied tools where a log gives only their number.
const unnamedTool = "unnamed"

// name admits the name of a model or a tool, and so no prose.
var name = regexp.MustCompile(`^\w[\w.:/@\[\]-]{0,255}$`)

// IsToolName reports whether a key of a run's denials names a tool.
func IsToolName(key string) bool { return key != unnamedTool && name.MatchString(key) }

func (o *object) read(line []byte) {
	if tool, found := bytes.CutPrefix(line, []byte(`      "tool_name": `)); found && o.key == "permission_denials" {
		o.deny(cmp.Or(word(tool), unnamedTool), 1)
	}
	line, topLevel := bytes.CutPrefix(line, []byte(`  "`))
	key, value, found := bytes.Cut(line, []byte(`": `))
	if !topLevel || !found {
		return
	}
	switch o.key = string(key); o.key {
	case "type":
		o.kind = word(value)
	case "subtype":
		o.ending.Subtype = word(value)
	case "terminal_reason":
		o.ending.TerminalReason = word(value)
	case "stop_reason":
		o.ending.StopReason = word(value)
	case "api_error_status":
		o.ending.APIErrorStatus = whole(value, 999)
	case "result":
		o.ending.Text = strings.TrimPrefix(string(value[:min(len(value), 200)]), `"`) // its start says enough
	case "model":
		o.model = word(value)
	case "permissionMode":
		o.autoMode = word(value) == "auto"
	case "is_error":
		o.ending.IsError = word(value) == "true"
	case "num_turns":
		o.turns = whole(value, 10_000_000)
	case "maxTurns":
		o.maxTurns = whole(value, 10_000_000)
	case "duration_ms":
		o.durationMS = whole(value, 1<<31-1)
	case "maxBudgetUsd":
		o.budget = dollars(value)
	case "total_cost_usd":
		o.dollars = dollars(value)
	case "cost_usd": // the earliest releases
		o.dollars = cmp.Or(o.dollars, dollars(value))
	case "permission_denials_count":
		o.deny(unnamedTool, whole(value, 10_000_000))
	}
}

func (o *object) deny(tool string, times int) {
	if times == 0 {
		return
	}
	if o.denials == nil {
		o.denials = map[string]int{}
	}
	if o.denials[tool] == 0 && len(o.denials) >= runs.MaxNames-1 {
		tool = unnamedTool
	}
	o.denials[tool] += times
}

func word(value []byte) string {
	if value = bytes.Trim(value, `",`); name.Match(value) {
		return string(value)
	}
	return ""
}

// whole gives 0 for a number that is out of range or partly masked.
func whole(value []byte, limit int) int {
	n, err := strconv.Atoi(string(bytes.TrimSuffix(value, []byte(","))))
	if err != nil || n < 0 || n > limit {
		return 0
	}
	return n
}

// dollars gives nil for such a number.
func dollars(value []byte) *float64 {
	n, err := strconv.ParseFloat(string(bytes.TrimSuffix(value, []byte(","))), 64)
	if err == nil && n >= 0 && n <= runs.MaxDollars {
		return new(runs.RoundDollars(n))
	}
	return nil
}

func (o *object) isResult() bool { return o.kind == "result" || o.kind == "" && o.dollars != nil }

func (o *object) matters() bool {
	return o.isResult() || o.ending.Subtype == "init" || o.autoMode || o.maxTurns > 0 || o.budget != nil
}
