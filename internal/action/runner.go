package action

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/scopefit/scopefit/internal/text"
)

const (
	// maxSummaryChars keeps a step summary under 1 MiB, above which the runner drops it whole.
	maxSummaryChars = 250_000
	// maxAnnotationChars is where the runner would cut.
	maxAnnotationChars = 4096
)

// A runner is the step's line to the Actions runner. Whatever text passes
// through it stays text: it can forge no output and no workflow command.
type runner struct {
	*githubactions.Action
	out io.Writer
	log *slog.Logger
	err error // the failures to write the runner's files
}

func newRunner(getenv func(string) string, stdout, stderr io.Writer) *runner {
	out := logWriter{stdout}
	return &runner{
		Action: githubactions.New(githubactions.WithGetenv(getenv), githubactions.WithWriter(out)),
		out:    out,
		// A line of JSON never starts with the "::" of a command.
		log: slog.New(slog.NewJSONHandler(logWriter{stderr}, nil)),
	}
}

// A logWriter breaks the old form of a workflow command, which the runner obeys
// anywhere in a line. Each Write must be whole lines.
type logWriter struct{ io.Writer }

func (w logWriter) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.Writer, strings.ReplaceAll(string(p), "##[", "## ["))
	return len(p), err
}

// loggable defuses the workflow commands in text that another action will print
// as it is. The backslashes are Markdown escapes, so a model reads the same text.
func loggable(s string) string {
	var out strings.Builder
	for line := range strings.Lines(text.NormalizeLines(s)) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", `\::`, 1)
		}
		out.WriteString(strings.ReplaceAll(line, "##[", `##\[`))
	}
	return out.String()
}

func (r *runner) output(name, value string) {
	if r.Getenv("GITHUB_OUTPUT") == "" { // run by hand
		fmt.Fprintf(r.out, "%s=%s\n", name, oneLine(value))
		return
	}
	r.appendTo("GITHUB_OUTPUT", assignment(name, value))
}

// export sets a variable for the job's later steps.
func (r *runner) export(name, value string) { r.appendTo("GITHUB_ENV", assignment(name, value)) }

// assignment is our own, because the library ends every value with the same,
// public delimiter, which a value could hold.
func assignment(name, value string) string {
	if !strings.ContainsAny(value, "\r\n") {
		return name + "=" + value + "\n"
	}
	delimiter := "scopefit_" + rand.Text()
	return name + "<<" + delimiter + "\n" + value + "\n" + delimiter + "\n"
}

func oneLine(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(s)
	}
	return s
}

func (r *runner) summary(markdown string) {
	r.appendTo("GITHUB_STEP_SUMMARY", text.Truncate(markdown, maxSummaryChars)+"\n\n")
}

func (r *runner) appendTo(variable, content string) {
	path := r.Getenv(variable)
	if path == "" {
		return
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err == nil {
		_, err = file.WriteString(content)
		err = errors.Join(err, file.Close())
	}
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("writing %s: %w", variable, err)
	}
}

// annotate shows a notice, a warning or an error on the run's page, and on the
// diff if the fields name a file.
func (r *runner) annotate(level, message string, fields map[string]string) {
	r.IssueCommand(&githubactions.Command{Name: level, Message: text.Truncate(message, maxAnnotationChars), Properties: fields})
}

// warn reports a failure that does not fail the step, if there was one.
func (r *runner) warn(consequence string, err error) {
	if err != nil {
		r.annotate("warning", consequence+": "+err.Error(), map[string]string{"title": "scopefit"})
	}
}
