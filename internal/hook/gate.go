package hook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/spec/specfiles"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

// gate checks a spec as a write or an edit would leave it.
func (h Hook) gate(ctx context.Context, e event) (answer, error) {
	c, err := text.DecodeJSON[change](e.Input)
	if err != nil {
		return answer{}, fmt.Errorf("reading the input of %s: %w", e.Tool, err)
	}
	if !strings.HasPrefix(strings.ToLower(path.Ext(c.Path)), ".m") {
		return answer{}, nil // not Markdown, whatever the config says
	}
	cfg, err := h.Config(e.Cwd)
	if err != nil {
		return answer{}, err
	}
	if !isAbsolute(c.Path) {
		c.Path = filepath.Join(e.Cwd, c.Path)
	}
	// The agent may have left the project's top with cd.
	root, _ := workspace.Root(e.Cwd)
	candidates := names(c.Path, e.Cwd, h.Getenv("CLAUDE_PROJECT_DIR"), root)
	i := slices.IndexFunc(candidates, func(name string) bool { return spec.IsSpec(name, cfg.Spec) })
	if i < 0 {
		return answer{}, nil
	}
	before := spec.Document{Path: candidates[i]}
	if before.Text, err = text.Lossy(workspace.ReadText(c.Path, spec.MaxBytes)); err != nil && !errors.Is(err, fs.ErrNotExist) && e.Tool != "Write" {
		return answer{}, err
	}
	content, applies := c.apply(e.Tool, before.Text)
	after := spec.Document{Path: before.Path, Text: content}
	switch {
	case len(content) > spec.MaxBytes:
		return refuse(fmt.Sprintf("%s would be over %s, far more than an agent can read. Write it as several files.", after.Path, text.Bytes(spec.MaxBytes))), nil
	case !applies || after.Validate() != nil || after.IsCompanion():
		return answer{}, nil
	}
	stack := project(ctx, e.Cwd, cfg)
	top := strings.TrimSuffix(filepath.ToSlash(c.Path), after.Path)
	id, others, chunks := splitFeature(ctx, top, after, cfg.Spec)
	return judge(before, after, h.unattended(e), cfg.Hook, func(doc spec.Document) spec.Feature {
		if len(chunks) > 0 {
			docs := append(slices.Clone(others), doc)
			slices.SortFunc(docs, func(a, b spec.Document) int { return strings.Compare(a.Path, b.Path) })
			if f := spec.CheckWithChunks(id, docs, chunks, stack, cfg); f.Split != nil {
				return f
			}
		}
		return spec.Check(doc.Path, []spec.Document{doc}, stack, cfg)
	}), nil
}

// splitFeature finds the chunks near a spec and, if there are any, the rest of its feature. Paths start at top.
func splitFeature(ctx context.Context, top string, doc spec.Document, cfg config.Spec) (id string, others, chunks []spec.Document) {
	if doc.IsChunk() {
		return "", nil, nil
	}
	if near, _ := specfiles.ChunksNear(top, spec.Group([]string{doc.Path})[0]); len(near) == 0 {
		return "", nil, nil
	}
	tree, _ := workspace.List(ctx, top) // without a listing, the file is a feature by itself
	paths := slices.DeleteFunc(tree.Paths, func(name string) bool { return !spec.IsSpec(name, cfg) })
	sets := spec.Group(append(paths, doc.Path))
	set := sets[slices.IndexFunc(sets, func(set spec.FileSet) bool { return slices.Contains(set.Paths, doc.Path) })]
	for _, name := range set.Paths {
		if other, ok := specfiles.Read(top, name); ok && name != doc.Path {
			others = append(others, other)
		}
	}
	chunks, _ = specfiles.ChunksNear(top, set)
	return set.ID, others, chunks
}

// unattended reports whether nobody is there to be asked, which turns "ask"
// into a refusal.
func (h Hook) unattended(e event) bool {
	set := func(name string) bool {
		return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(h.Getenv(name)))
	}
	return set("CI") || set("GITHUB_ACTIONS") || set(maxTurnsVariable) || e.PermissionMode == "dontAsk"
}

// severity orders verdicts, with a file over the read limit above any other RED.
func severity(f spec.Feature) int {
	if f.OverReadLimit() {
		return spec.Red.Rank() + 1
	}
	return f.Status.Rank()
}

// judge decides on a change to a spec. Before has no text if the file is new.
func judge(before, after spec.Document, unattended bool, cfg config.Hook, check func(spec.Document) spec.Feature) answer {
	f := check(after)
	if f.Split != nil { // the remedy is to split it again, for which the change must be on disk
		if len(f.Missing()) == 0 && !f.NeedsSplit() {
			return answer{}
		}
		return note(sign(f.ID+" is "+f.Label()+".", strings.Join(f.Recommendations, "\n")))
	}
	verdict := fmt.Sprintf("%s is %s: %s tokens of spec, and an estimated %s tokens of context to implement it.",
		after.Path, f.Status, spec.Short(f.SpecTokens), spec.Short(f.ContextTokens))
	if !f.NeedsSplit() {
		if f.FromHeader || utf8.RuneCountInString(after.Text) < cfg.QuietBelow {
			return answer{}
		}
		advice := strings.Join(f.Recommendations, "\n")
		if f.Status == spec.Green && f.Files[0].ReadLimit == spec.WithinLimit {
			advice = "It fits in one pass."
		}
		return note(sign(verdict, advice, headerAdvice(f)))
	}
	plan := splitPlan(f)
	accepted := f.Status == spec.Red && f.Acknowledged
	noWorse := before.Validate() == nil && severity(f) <= severity(check(before))
	switch {
	case accepted && (!before.Overridden() || !noWorse): // on a spec that fitted, the header accepted nothing
		return answer{Specific: specific{Decision: ask, Reason: sign(verdict,
			"It has an override header, which accepts the risk of running out of context. Approve to take that risk, or decline and have the spec split.", plan)}}
	case accepted:
		return note(sign(verdict + " Its header accepts that risk."))
	case noWorse:
		return note(sign(verdict + " It was no better before this change, which may go ahead. To split it: " + f.SplitCommand()))
	case f.OverReadLimit():
		return refuse(fmt.Sprintf("%s was not written: at %s tokens it is over the read limit, so no agent could read it in one call. There is no override. Write it as several files.",
			after.Path, text.Commas(f.SpecTokens)), plan)
	case f.Status == spec.Red:
		return refuse(verdict+" That is too much for one context, so it was not written. Write it as several files.", plan,
			"Only if the user wants it in one piece, make this its first line; they will be asked to confirm:\n"+f.OverrideHeader())
	}
	options := sign(verdict+" Splitting is advised. The options:", fmt.Sprintf(
		"1. Split now: write it as several files instead.\n2. Keep it, with a warning header as its first line: %s\n3. See the analysis: /scope-check %s",
		f.Header(), after.Path), plan)
	if unattended {
		return note(options)
	}
	// The reason is shown to the user, and the context to the model.
	return answer{Specific: specific{Decision: ask, Reason: options, Context: options}}
}

// splitPlan proposes a file for each chunk, beside the spec.
func splitPlan(f spec.Feature) string {
	const most = 30
	if len(f.Chunks) < 2 {
		return "It has no sections to cut at. Give each part that can be built and tested by itself a spec-NAME.md of its own."
	}
	lines := []string{spec.PlanText(f), "Files:"}
	for i, chunk := range f.Chunks[:min(len(f.Chunks), most)] {
		lines = append(lines, fmt.Sprintf("  %d  %s", i+1, path.Join(path.Dir(chunk.Path), chunk.File)))
	}
	return strings.Join(lines, "\n")
}

func headerAdvice(f spec.Feature) string {
	if f.Files[0].Claimed == f.Status {
		return "Its header line, up to date: " + f.Header()
	}
	return "To record this verdict, make its first line: " + f.Header()
}

func refuse(paragraphs ...string) answer {
	return answer{Specific: specific{Decision: deny, Reason: sign(paragraphs...)}}
}

// sign joins paragraphs, and says who is speaking.
func sign(paragraphs ...string) string {
	for i := range paragraphs {
		paragraphs[i] = strings.TrimRight(paragraphs[i], "\n")
	}
	return "scopefit: " + strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n")
}
