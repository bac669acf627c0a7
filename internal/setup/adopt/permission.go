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
	return s.isAdopted() && !s.isOn("observe") && !s.agent().IsOff() && cfg.CountsRunsOf(file, s.jobID())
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

func (s site) lacksRunList(cfg config.Config) bool {
	return s.needsRunList(cfg) && !s.job.Permissions.Grants("actions", "read")
}

// takesGrant reports whether actions: read can be added with no other effect. GitHub does not start a workflow that
// asks for more than its caller grants, and naming one permission where none is named would take the others away.
func (s site) takesGrant() bool {
	block := s.permissions()
	return !s.isCalled() && block != nil && block.Kind == yaml.MappingNode && !s.isShared(block) &&
		!find(block, "actions").exists()
}

// grantRunList adds actions: read where a limit needs it, if that can be undone.
func (b batch) grantRunList(cfg config.Config) *file {
	granted, err := b.where(func(s site) bool { return s.lacksRunList(cfg) && s.takesGrant() }).edit(site.addGrant)
	if err != nil {
		return b.file
	}
	if restored, err := granted.edit(site.removeGrant); err != nil || restored.text != b.text {
		return b.file
	}
	return granted.file
}

func (s site) addGrant() []edit {
	added := s.addEntry(s.permissions(), nil, "actions: read")
	return []edit{added, insert(s.lineEnd(added.from), grantMark)}
}

// grantNotes says what was done about actions: read, or is left to do.
func (s site) grantNotes(was site, cfg config.Config) []string {
	const lacking = "Your limits miss the runs in flight unless the job has 'actions: read'. "
	switch {
	case !s.needsRunList(cfg), was.job.Permissions.Grants("actions", "read"):
		return nil
	case !s.lacksRunList(cfg):
		return []string{"Added 'actions: read' to the permissions, so that your limits count the runs in flight. " +
			"It also lets the agent read CI results."}
	case s.isCalled():
		return []string{lacking + "Grant it in each caller first, and in any permissions that this file states."}
	case s.permissions() == nil:
		return []string{lacking + "The repository's default may not grant it, so state the job's permissions."}
	}
	return []string{lacking + "Add it to the job's permissions."}
}

// removeGrant undoes [site.addGrant]. A permission without the mark is the user's own.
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
func (s site) revokeRunList() []edit {
	stillUses := func(other site) bool { return other.permissions() == s.permissions() && other.isAdopted() }
	if slices.ContainsFunc(s.sites, stillUses) {
		return nil
	}
	return s.removeGrant()
}
