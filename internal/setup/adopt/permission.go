package adopt

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/config"
)

// grantMark follows the permission that adopt added. It tells a reviewer why, and [Remove] that it is ours.
const grantMark = " # scopefit needs actions: read to count runs"

// needsRunList reports whether the config has a limit for which the cap step must list runs.
func (s site) needsRunList(cfg config.Config) bool {
	file := path.Base(s.Path)
	if s.isCalled() {
		file = "" // it runs under its caller's name
	}
	return s.capIndex() >= 0 && !s.isOn("observe") && !s.agent().IsOff() && cfg.CountsRunsOf(file, s.jobID())
}

// isCalled reports whether the job's token may come from a caller.
func (s site) isCalled() bool {
	_, reusable := s.Trigger("workflow_call")
	return reusable || s.isComposite()
}

// permissions is the key that the job goes by: its own, or else the workflow's.
func (s site) permissions() *yaml.Node {
	if own := find(s.scope, "permissions"); own.exists() {
		return own.value
	}
	return find(s.root, "permissions").value
}

// grantRunList adds actions: read where a limit needs it. The note says what was done, or is left to do.
func (s site) grantRunList(cfg config.Config) (after site, notes []string) {
	if !s.needsRunList(cfg) || s.job.Permissions.Grants("actions", "read") {
		return s, nil
	}
	const lacking = "Your limits miss the runs in flight unless the job has 'actions: read'. "
	block := s.permissions()
	switch {
	case s.isCalled(): // GitHub does not start a workflow that asks for more than its caller grants
		return s, []string{lacking + "Grant it in each caller first, and in any permissions that this file states."}
	case block == nil: // naming one permission would take the others away
		return s, []string{lacking + "The repository's default may not grant it, so state the job's permissions."}
	case block.Kind != yaml.MappingNode || s.isShared(block) || find(block, "actions").exists():
		return s, []string{lacking + "Add it to the job's permissions."}
	}
	added := s.addEntry(block, nil, "actions: read")
	after, err := s.edited([]edit{added, insert(s.lineEnd(added.from), grantMark)})
	if err == nil {
		if restored, err := after.edited(after.removeGrant()); err == nil && restored.text == s.text {
			return after, []string{"Added 'actions: read' to the permissions, so that your limits count the runs in flight. " +
				"It also lets the agent read CI results."}
		}
	}
	return s, []string{lacking + "Add it to the job's permissions."}
}

// removeGrant undoes [site.grantRunList]. A permission without the mark is the user's own.
func (s site) removeGrant() []edit {
	granted := find(s.permissions(), "actions")
	if !granted.exists() || granted.value.Value != "read" {
		return nil
	}
	end := s.lineEnd(s.end(granted.value))
	switch {
	case !strings.HasSuffix(s.text[:end], grantMark):
		return nil
	case !isFlow(granted.parent):
		return []edit{s.removeEntry(granted)} // with its whole line
	}
	return []edit{s.removeEntry(granted), {from: end - len(grantMark), to: end}}
}

// revokeRunList takes the permission back once no adopted step goes by it.
func (s site) revokeRunList() (site, error) {
	stillUses := func(other site) bool { return other.capIndex() >= 0 && other.permissions() == s.permissions() }
	edits := s.removeGrant()
	if edits == nil || slices.ContainsFunc(s.sites(), stillUses) {
		return s, nil
	}
	return s.edited(edits)
}
