// Package spec judges whether a spec can be implemented in one context of a
// coding agent, and says where to cut it if not.
//
// An agent has to hold the spec, and the code that it writes, in a context of fixed
// size. When that fills up, the agent's history is summarised and it forgets
// requirements. A spec becomes several times its own length in code, so one that
// reads well can still be too big, and the cheap time to learn that is before the run.
//
// The unit is a [Feature]: the documents that describe one piece of work, such as a
// spec, its plan and its task list. [IsSpec] and [Group] find them by their paths.
// [Check] then takes three steps:
//
//  1. It estimates the code from the length and style of the text ([Model]). Ticked
//     tasks are taken off, so the figure is for the work that is left.
//  2. It compares spec and code with the agent's budget, for a [Status] from GREEN to RED.
//  3. It cuts the open work into chunks that each fit. A [Chunk] has its share of the
//     estimate, the passages that it needs, and the chunks that must come before it.
//
// Once the chunks exist, as files or as issues, [CheckWithChunks] judges the feature by them.
//
// A [Splitter] lets a person overrule the cuts. [Terminal], [PullReport] and
// [PlanMarkdown] show the result. This package does no I/O: specfiles reads and
// writes a checkout, and pullcheck checks a pull request on GitHub.
package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
)

// MaxBytes is the limit on one document.
const MaxBytes = 10 << 20

// A Document is one Markdown file.
type Document struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Validate says why a document cannot be checked, if it cannot.
func (d Document) Validate() error {
	switch {
	case len(d.Text) > MaxBytes:
		return fmt.Errorf("%s: %w", d.Path, text.TooLargeError{Limit: MaxBytes})
	case strings.Trim(d.Text, " \t\r\n") == "":
		return fmt.Errorf("%s: %w", d.Path, ErrEmpty)
	}
	return nil
}

// ErrEmpty reports a document with nothing in it.
var ErrEmpty = errors.New("it is empty; write the spec first")

// A Feature is the verdict on the documents that describe one piece of work.
type Feature struct {
	ID      string         `json:"id"`
	Profile config.Profile `json:"profile"`
	// Verdict is on the work that is left. Under the classic profile it is on all of it.
	Verdict
	// Tasks is nil if the feature has no task list.
	Tasks *Progress `json:"tasks,omitempty"`
	// Whole is the verdict before any task was ticked, where that differs.
	Whole *Verdict `json:"whole,omitempty"`
	// Split is nil unless chunks of the feature exist. If they hold all its open work, Verdict is the heaviest's,
	// apart from SpecTokens.
	Split *Split `json:"split,omitempty"`
	// FromHeader says that this is one chunk, seen without its feature, and has the figure in its header.
	FromHeader bool `json:"from_header,omitempty"`
	// Acknowledged says that the author accepts the status with an override header.
	Acknowledged bool    `json:"acknowledged"`
	BudgetShare  float64 `json:"budget_share"` // of the working budget
	survey.Project
	Files []File `json:"files"`
	// Calibrated and Classic show the working under both profiles.
	Calibrated      CalibratedWorking `json:"calibrated"`
	Classic         ClassicWorking    `json:"classic"`
	Metrics         Metrics           `json:"metrics"`
	Recommendations []string          `json:"recommendations"`
	Plan
}

// A File is one document of a feature.
type File struct {
	Path      string    `json:"path"`
	Tokens    int       `json:"tokens"`
	Parts     Parts     `json:"parts"`
	ReadLimit ReadLimit `json:"read_limit"`
	// Claimed is the status in the file's verdict header, if it has one.
	Claimed Status `json:"header,omitempty"`
}

// Check judges the documents of one feature and plans their split. It needs at
// least one document, and all must be valid.
func Check(id string, docs []Document, project survey.Project, cfg config.Config) Feature {
	return NewSplitter(id, docs, project, cfg).Feature()
}

// feature has all but the plan and the recommendations.
func (o *outline) feature(id string) Feature {
	f := Feature{ID: id, Profile: o.cfg.Profile, Project: o.project, Metrics: o.metrics(), Tasks: o.progress()}
	for _, doc := range o.docs {
		t := o.tally(doc.blocks)
		f.Files = append(f.Files, File{doc.path, o.tokens(t), o.parts(t), o.readLimit(t), doc.header.status})
	}
	all := o.tally(span{0, len(o.blocks)})
	f.Verdict = o.verdict(all)
	f.Calibrated = Fitted.Judge(all.signals(), o.cfg)
	f.Classic = o.classic(all)
	if f.Tasks != nil && f.Tasks.Done > 0 && f.Profile != config.Classic {
		whole := f.Verdict
		f.Whole, f.Estimate, f.ContextTokens = &whole, whole.Estimate.times(f.Tasks.Left), round(float64(whole.ContextTokens)*f.Tasks.Left)
		f.Status = StatusOf(f.ContextTokens, Thresholds(o.cfg.Spec))
	}
	if first := o.docs[0]; len(o.docs) == 1 && !f.Finished() && (Document{first.path, first.text}).IsChunk() {
		o.judgeChunkAlone(&f)
	}
	if f.OverReadLimit() {
		f.Status = Red
	}
	f.Acknowledged = o.overridden() && f.Status != Green && !f.OverReadLimit()
	f.BudgetShare = o.budgetShare(f.Verdict)
	return f
}

func (o *outline) overridden() bool {
	return slices.ContainsFunc(o.docs, func(doc document) bool { return doc.header.override })
}

func (j *judge) budgetShare(v Verdict) float64 {
	return rounded(float64(v.ContextTokens) / float64(j.cfg.Spec.Budget.Working()))
}

// Finished reports whether every task is ticked.
func (f *Feature) Finished() bool { return f.Tasks != nil && f.Tasks.Done == f.Tasks.Total }

// OverReadLimit reports whether an agent will have to read a file that is too long for it.
func (f *Feature) OverReadLimit() bool {
	if f.InChunks() {
		return slices.ContainsFunc(f.Split.Parts, func(p Part) bool { return p.tooLong })
	}
	return !f.Finished() && slices.ContainsFunc(f.Files, func(file File) bool { return file.ReadLimit == OverLimit })
}

// NeedsSplit reports whether the plan is worth showing.
func (f *Feature) NeedsSplit() bool { return f.Status.AtLeast(Orange) && !f.Finished() }

// Fails reports whether the feature fails a check that is set to fail on
// "yellow", "orange" or "red". Under "off" none does.
func (f *Feature) Fails(failOn string) bool {
	threshold, ok := ParseStatus(failOn)
	return ok && f.Status.AtLeast(threshold) && !f.Acknowledged && !f.Finished()
}

// Label is the status as people are shown it.
func (f *Feature) Label() string {
	if f.Acknowledged {
		return string(f.Status) + " (acknowledged)"
	}
	return string(f.Status)
}
