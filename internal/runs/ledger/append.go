package ledger

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// AppendLines returns a ledger file's content with entries added, and whether that
// changed it: an attempt that is already there is not added again. Damaged
// lines stay, so that someone can still fix them.
func AppendLines(content []byte, more ...runs.Run) (updated []byte, changed bool, err error) {
	entries, _, err := Parse(bytes.NewReader(content))
	if err != nil {
		return content, false, err
	}
	type attempt struct {
		id        string
		number    int
		collected bool
	}
	present := map[attempt]bool{}
	for _, e := range entries {
		present[attempt{e.ID, e.Attempt, e.Collected}] = true
	}
	var lines []byte
	for _, e := range more {
		line, err := e.Line()
		if err != nil {
			return nil, false, err
		}
		if key := (attempt{e.ID, e.Attempt, e.Collected}); e.ID == "" || !present[key] {
			lines = append(lines, line...)
			present[key] = true
		}
	}
	if lines == nil {
		return content, false, nil
	}
	return withLines(content, lines), true, nil
}

// withLines puts whole lines at the end of a file, however that was saved.
func withLines(content, lines []byte) []byte {
	if !utf8.Valid(content) {
		if decoded, err := text.Decode(content); err == nil { // UTF-16, to which UTF-8 cannot be added
			content = []byte(decoded)
		}
	}
	if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
		lines = append([]byte("\n"), lines...)
	}
	return slices.Concat(content, lines)
}

// AttemptOf tells which attempt an execution file is: the one it was recorded
// as, else the one that its session was last told to make, else the first.
func AttemptOf(entries []runs.Run, session, file string) int {
	attempt := 1
	for _, e := range entries {
		switch {
		case session == "" || e.Session != session:
		case e.File == file:
			return max(e.Attempt, 1)
		case e.Next == runs.Extend || e.Next == runs.Retry:
			attempt = e.Attempt + 1
		default:
			attempt = 1
		}
	}
	return attempt
}

// Before finds the latest entry for a session that is of an earlier attempt
// than the given one, or nil.
func Before(entries []runs.Run, session string, attempt int) *runs.Run {
	for _, e := range slices.Backward(entries) {
		if session != "" && e.Session == session && e.Attempt < attempt {
			return &e
		}
	}
	return nil
}
