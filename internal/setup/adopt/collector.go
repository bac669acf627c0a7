package adopt

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/workflow"
)

// CollectorPath is the workflow that adds adopted runs to the ledger, since most of their tokens cannot.
const CollectorPath = workflow.Dir + "/scopefit-audit.yml"

const defaultRunner = "ubuntu-latest"

// WithCollector adds to a plan of [Adopt] what becomes of the collector. It comes with a first
// adoption. Its pin and its list of workflows are kept current, unless somebody has edited it.
func (p Plan) WithCollector(repo *workflow.Repo, o Options) Plan {
	files := p.filesAfter(repo)
	existing, err := repo.Read(CollectorPath)
	old, unedited := parseCollector(existing)
	collects := func(f *file) bool { return f.Runs("audit") > 0 }
	switch {
	case unedited:
		return p.updateCollector(existing, cmp.Or(o.Action, commonAction(files), old.action), files)
	case !errors.Is(err, fs.ErrNotExist):
		if o.Action != "" && !strings.Contains(existing.Source, o.Action) {
			p.Next = append(p.Next, CollectorPath+" has been edited, so move its pin by hand.")
		}
		for _, w := range adoptedWorkflows(files) {
			if !existing.Follows(w) {
				p.Next = append(p.Next, CollectorPath+" has been edited, so add '"+w.NamePattern()+
					"' to its on.workflow_run.workflows by hand.")
			}
		}
	case p.FilesWith(Adopted) != nil && !slices.ContainsFunc(files, collects):
		action := cmp.Or(o.Action, actionInUse(files), o.DefaultAction)
		added := collector{action: action, runner: runnerInUse(files), follows: namePatterns(files)}
		p.Files = append(p.Files, File{File: setup.Edit(CollectorPath, "", added.text())})
		p.Next = append(p.Next, CollectorPath+" records each run from its log, which takes a minute of a runner's time. "+
			"It creates the branch scopefit/ledger for those records. "+
			"Limits count from them, and caps are learned from them. Only this workflow gets contents: write.")
	}
	return p
}

// WithoutCollector adds to a plan of [Remove] what becomes of the collector: it goes with the last adopted step.
func (p Plan) WithoutCollector(repo *workflow.Repo) Plan {
	files := p.filesAfter(repo)
	existing, err := repo.Read(CollectorPath)
	old, unedited := parseCollector(existing)
	inUse := actionInUse(files) != ""
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case inUse && unedited && len(old.follows) > 0:
		return p.updateCollector(existing, old.action, files)
	case inUse:
	case unedited:
		p.Files = append(p.Files, File{File: setup.Edit(CollectorPath, existing.Source, "")})
	default:
		p.Next = append(p.Next, CollectorPath+" has been edited, so it stays; delete it if you no longer want it.")
	}
	return p
}

func (p Plan) updateCollector(existing workflow.Workflow, action string, files []*file) Plan {
	old, _ := parseCollector(existing)
	if strings.HasPrefix(old.action, action+" ") { // the same pin, with its version in a comment
		action = old.action
	}
	updated := collector{action: action, runner: old.runner, follows: namePatterns(files)}
	if len(old.follows) == 0 && len(updated.follows) > 0 {
		p.Next = append(p.Next, CollectorPath+" now also runs after each run of an adopted workflow, which takes a minute of a runner's time.")
		if old.runner == defaultRunner { // which nobody chose
			updated.runner = runnerInUse(files)
		}
	}
	if content := updated.text(); content != old.text() {
		if strings.Contains(existing.Source, "\r\n") {
			content = strings.ReplaceAll(content, "\n", "\r\n")
		}
		p.Files = append(p.Files, File{File: setup.Edit(CollectorPath, existing.Source, content)})
	}
	return p
}

// filesAfter gives the repository's files as the plan leaves them.
func (p Plan) filesAfter(repo *workflow.Repo) []*file {
	contents := map[string]string{}
	for _, f := range p.Files {
		contents[f.Path] = f.New
	}
	files, _, _ := gather(repo.Edited(contents), nil) // only a named file can fail
	return files
}

// adoptedWorkflows are those under whose names adopted steps run.
func adoptedWorkflows(files []*file) (adopted []workflow.Workflow) {
	for _, f := range files {
		if f.StartsRuns() && len(f.CappedJobs()) > 0 {
			adopted = append(adopted, f.Workflow)
		}
	}
	return adopted
}

func namePatterns(files []*file) (patterns []string) {
	for _, w := range adoptedWorkflows(files) {
		patterns = append(patterns, w.NamePattern())
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// commonAction is the pin of the cap steps, or "" if they differ.
func commonAction(files []*file) string {
	action := actionInUse(files)
	for _, f := range files {
		for _, step := range f.Steps() {
			if step.Scopefit() == "cap" && step.Uses.Text != action {
				return ""
			}
		}
	}
	if strings.HasPrefix(action, "./") { // the collector has no checkout to find it in
		return ""
	}
	return action
}

// runnerInUse picks a runner that the repository is known to have: GitHub's
// cheapest if any job uses it, else that of an adopted job, else any.
func runnerInUse(files []*file) string {
	var adopted, others []string
	for _, f := range files {
		for _, job := range f.CappedJobs() {
			adopted = append(adopted, job.RunsOn.Text)
		}
		for _, job := range f.Jobs {
			if f.Path != CollectorPath {
				others = append(others, job.RunsOn.Text)
			}
		}
	}
	runners := slices.DeleteFunc(slices.Concat(adopted, others), func(runner string) bool {
		return runner == "" || strings.Contains(runner, "\n") || dependsOnItsJob().MatchString(runner)
	})
	if len(runners) == 0 || slices.Contains(runners, defaultRunner) {
		return defaultRunner
	}
	return runners[0]
}

var dependsOnItsJob = pattern(`\$\{\{.*\b(?:matrix|inputs|needs|strategy)[.\[]`)
