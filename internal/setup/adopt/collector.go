package adopt

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// CollectorPath is the workflow that adds adopted runs to the ledger, since most of their tokens cannot.
const CollectorPath = workflow.Dir + "/scopefit-audit.yml"

func collector(action string) string {
	return `# Written by scopefit adopt. It adds Claude's past runs, from their logs, to the
# branch scopefit/ledger, and caps are learned from those. Its summary shows what they cost.
name: scopefit audit

on:
  schedule:
    - cron: "23 4 * * *"
  workflow_dispatch:

permissions: {}

concurrency: scopefit-audit

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      actions: read
      contents: write
    steps:
      - uses: ` + action + `
        with:
          command: audit
`
}

// WithCollector adds to a plan of [Adopt] what becomes of the collector. It comes
// with a first adoption, and follows the pin unless somebody has edited it.
func (p Plan) WithCollector(repo *workflow.Repo, o Options) Plan {
	files, _, _ := gather(repo, nil) // only a named file can fail
	old, pin, err := readCollector(repo)
	switch {
	case pin != "" && o.Action != "" && pin != o.Action:
		moved := strings.Replace(old, "uses: "+pin, "uses: "+o.Action, 1)
		p.Files = append(p.Files, File{File: setup.Edit(CollectorPath, old, moved)})
	case err == nil && pin == "" && o.Action != "" && !strings.Contains(old, o.Action):
		p.Next = append(p.Next, CollectorPath+" has been edited, so move its pin by hand.")
	case errors.Is(err, fs.ErrNotExist) && p.FilesWith(Adopted) != nil && !slices.ContainsFunc(files, func(f *file) bool { return f.Runs("audit") > 0 }):
		action := cmp.Or(o.Action, actionInUse(files), o.DefaultAction)
		p.Files = append(p.Files, File{File: setup.Edit(CollectorPath, "", collector(action))})
		p.Next = append(p.Next, CollectorPath+" records each day's runs from their logs, and caps are learned from those. It alone gets contents: write; delete it if you want no ledger.")
	}
	return p
}

// WithoutCollector adds the collector's removal to a plan of [Remove] that leaves no step adopted.
func (p Plan) WithoutCollector(repo *workflow.Repo) Plan {
	files, _, _ := gather(repo, nil)
	for i, f := range files {
		if j := slices.IndexFunc(p.Files, func(planned File) bool { return planned.Path == f.Path }); j >= 0 {
			if after, err := parse(f.Path, p.Files[j].New); err == nil {
				files[i] = after
			}
		}
	}
	switch old, pin, err := readCollector(repo); {
	case err != nil || actionInUse(files) != "":
	case pin == "":
		p.Next = append(p.Next, CollectorPath+" has been edited, so it stays; delete it if you no longer want it.")
	default:
		p.Files = append(p.Files, File{File: setup.Edit(CollectorPath, old, "")})
	}
	return p
}

// readCollector gives the collector's text and, if that is as it was written, its pin.
func readCollector(repo *workflow.Repo) (content, pin string, err error) {
	w, err := repo.Read(CollectorPath)
	if _, invalid := errors.AsType[workflow.Error](err); invalid {
		return "", "", nil
	}
	content = text.NormalizeLines(w.Source)
	_, rest, _ := strings.Cut(content, "- uses: ")
	if pin, _, _ = strings.Cut(rest, "\n"); content != collector(pin) {
		pin = ""
	}
	return w.Source, pin, err
}
