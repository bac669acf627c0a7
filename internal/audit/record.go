package audit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
)

// parseRecord reads the JSON of record's line, or gives nil.
func parseRecord(line string) *runs.Run {
	entries, _, _ := ledger.Parse(strings.NewReader(unmask(line))) // a damaged line leaves the agent's own result
	if len(entries) != 1 {
		return nil
	}
	return &entries[0]
}

// unmask puts back the braces and brackets of an entry. The runner prints one
// mask for any number of them in a row, so the entry's shape has to say which.
func unmask(line string) string {
	var out strings.Builder
	var open []byte // the closers that are due
	for line != "" {
		token := jsonToken.FindString(line)
		line = line[len(token):]
		if token == masked {
			token = unmasked(out.String(), line, open)
		}
		for i := 0; i < len(token) && token[0] != '"'; i++ {
			switch c := token[i]; {
			case c == '{' || c == '[':
				open = append(open, c+2) // in ASCII, its closer
			case (c == '}' || c == ']') && len(open) > 0:
				open = open[:len(open)-1]
			}
		}
		out.WriteString(token)
	}
	return out.String()
}

var jsonToken = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"|\*\*\*|.)`)

// unmasked is what a mask stands for, between two parts of an entry.
func unmasked(before, after string, open []byte) string {
	switch {
	case strings.HasSuffix(before, `"findings":`) && !strings.HasPrefix(after, masked):
		return "[{"
	case strings.HasSuffix(before, `"findings":`):
		return "["
	case before == "" || strings.ContainsAny(before[len(before)-1:], ":,["):
		return "{"
	}
	// It closes one level, or all that it takes for what follows to be in its place.
	n := min(len(open), 1)
	switch {
	case after == "":
		n = len(open)
	case len(open) > 2 && strings.HasPrefix(after, `,"`) && !nextModel.MatchString(after):
		n = len(open) - 1
	}
	closers := slices.Clone(open[len(open)-n:])
	slices.Reverse(closers)
	return string(closers)
}

// nextModel is how a further model begins among an entry's tokens.
var nextModel = regexp.MustCompile(`^,"[^"]*":(\*\*\*|\{)"input":`)
