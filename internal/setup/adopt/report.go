package adopt

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// Report shows the diff, each step's limits before and after, and what is left to do.
func (p Plan) Report(dryRun bool) doc.Doc {
	var report doc.Doc
	var lines []string
	var files, steps int
	for _, file := range p.Files {
		if file.Change != setup.Keep {
			files++
			report = append(report, doc.Lines(diffLines(file.File)...))
		}
		for _, step := range file.Steps {
			if step.Change != Unchanged {
				steps++
			}
			lines = append(lines, step.lines(file.Path)...)
		}
	}
	for _, problem := range p.NotAdopted {
		lines = append(lines, problem.Place()+": left as it is: "+problem.Cause, "  fix:    "+problem.Remedy)
	}

	changed := text.Count(steps, "agent step") + " in " + text.Count(files, "file")
	summary := "Changed " + changed + "."
	switch {
	case len(p.Files)+len(p.NotAdopted) == 0:
		summary = "Found no step that runs claude-code-action; 'scopefit init' writes a workflow that has one."
	case files == 0:
		summary = "Nothing changed."
	case dryRun:
		summary = "This would change " + changed + ". It was a dry run: nothing was written."
	}
	return append(report, doc.Lines(lines...), setup.Section("Next", p.Next...), doc.Lines(summary))
}

func diffLines(f setup.File) []string {
	patch := diff.Diff("a/"+f.Path, []byte(text.NormalizeLines(f.Old)), "b/"+f.Path, []byte(text.NormalizeLines(f.New)))
	return strings.Split(strings.TrimSuffix(string(patch), "\n"), "\n")[1:] // the first line repeats the names
}

func (s Step) lines(path string) []string {
	place := fmt.Sprintf("%s:%d", path, s.Line)
	if s.Job != "" {
		place += ", job " + s.Job
	}
	lines := []string{place + ": " + string(s.Change)}
	if s.Change == Unchanged {
		lines = append(lines, "  limits: "+s.After)
	} else {
		lines = append(lines, "  before: "+s.Before, "  after:  "+s.After)
	}
	for _, note := range s.Notes {
		lines = append(lines, "  note:   "+note)
	}
	return lines
}

// MarshalJSON gives the form that --json documents.
func (p Plan) MarshalJSON() ([]byte, error) {
	type file struct {
		Path    string `json:"path"`
		Changed bool   `json:"changed"`
		Steps   []Step `json:"steps"`
	}
	out := struct {
		Files      []file              `json:"files"`
		NotAdopted []setup.ProblemJSON `json:"not_adopted"`
		Next       []string            `json:"next"`
	}{[]file{}, []setup.ProblemJSON{}, append([]string{}, p.Next...)}
	for _, f := range p.Files {
		out.Files = append(out.Files, file{f.Path, f.Change != setup.Keep, append([]Step{}, f.Steps...)})
	}
	for _, problem := range p.NotAdopted {
		out.NotAdopted = append(out.NotAdopted, setup.ProblemJSON(problem))
	}
	return json.Marshal(out)
}
