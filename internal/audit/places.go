package audit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// Places are where something was seen.
type Places struct {
	Workflows    []string `json:"workflows"` // file names
	Repositories []string `json:"repositories"`
}

func (p *Places) add(repository, workflow string) {
	p.Workflows = appendNew(p.Workflows, path.Base(cmp.Or(workflow, "(no name)")))
	p.Repositories = appendNew(p.Repositories, repository)
}

func appendNew(all []string, s string) []string {
	if slices.Contains(all, s) {
		return all
	}
	return append(all, s)
}

// Where names places as briefly as the report allows, as in "review.yml in 30 repositories".
func (r Report) Where(p Places) string {
	files := text.List(p.Workflows, "and")
	if len(p.Workflows) > 3 {
		files = fmt.Sprintf("%s and %d other workflows", p.Workflows[0], len(p.Workflows)-1)
	}
	switch {
	case len(r.repositories()) < 2:
		return files
	case len(p.Repositories) > 2:
		return fmt.Sprintf("%s in %d repositories", files, len(p.Repositories))
	}
	return files + " in " + text.List(p.Repositories, "and")
}

func (r Report) repositories() (names []string) {
	for _, w := range r.Workflows {
		if w.Repository != "" {
			names = appendNew(names, w.Repository)
		}
	}
	return names
}

// place names a job as briefly as the report allows.
func place(r Report, repository, file, job string) string {
	var parts []string
	if slices.ContainsFunc(r.Workflows, func(w Workflow) bool { return w.Repository != repository && w.Repository != "" }) {
		parts = append(parts, repository)
	}
	if file != "" {
		parts = append(parts, path.Base(file))
	}
	if job != strings.TrimSuffix(path.Base(file), path.Ext(file)) { // which would only repeat the workflow's name
		parts = append(parts, text.Truncate(job, 40))
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return cmp.Or(strings.Join(parts, " / "), "(no name)")
}
