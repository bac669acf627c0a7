package text

import (
	"fmt"
	"strings"
)

// A Problem tells a person what is wrong, where, and what to do about it. The
// zero Problem means that nothing is wrong.
//
// Cause and Remedy are plain sentences, in which backticks mark code. The server
// stores them with a request, so their JSON keys must not change.
type Problem struct {
	File   string `json:"file,omitempty"` // empty if no file is at fault
	Line   int    `json:"line,omitempty"` // 0 if no line is at fault
	Cause  string `json:"cause"`
	Remedy string `json:"remedy,omitempty"`
}

// IsZero reports whether nothing is wrong.
func (p Problem) IsZero() bool { return p == Problem{} }

// Place is "FILE:LINE", or as much of it as is known.
func (p Problem) Place() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// String gives the whole problem on one line, in the form that editors link to a file.
func (p Problem) String() string {
	if p.File == "" {
		return p.Message()
	}
	return p.Place() + ": " + p.Message()
}

// Message is the cause and then the remedy. A semicolon joins them if the cause is no full sentence.
func (p Problem) Message() string {
	if p.Cause == "" || p.Remedy == "" || strings.HasSuffix(p.Cause, ".") {
		return strings.TrimSpace(p.Cause + " " + p.Remedy)
	}
	return p.Cause + "; " + p.Remedy
}

// Gist is the cause without the details after a colon, which may quote a file
// or a person and so do not belong in a log.
func (p Problem) Gist() string {
	gist, _, _ := strings.Cut(p.Cause, ": ")
	return gist
}

// ProblemFrom places an error of the form "cause; remedy".
func ProblemFrom(file string, line int, err error) Problem {
	cause, remedy, _ := strings.Cut(err.Error(), "; ")
	return Problem{File: file, Line: line, Cause: cause, Remedy: remedy}
}
