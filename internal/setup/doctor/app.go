package doctor

import (
	"fmt"
	"maps"
	"slices"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// Grants are what an App may do and is told of.
type Grants struct {
	Permissions map[string]string // such as "issues": "write"
	Events      []string
}

// An App is what GitHub says of the server's App.
type App struct {
	Slug, URL string
	Needed    Grants
	Wanted    Grants // what it needs where there is a merge queue
	Granted   Grants
	// Repository is the one asked about, or "" if unknown. Installation is nil
	// if the App is not installed there.
	Repository   string
	Installation *Installation
}

// An Installation is the App on one account.
type Installation struct {
	Accepted  Grants
	Suspended bool
}

func (e *exam) checkApp() {
	app := e.App
	if app == nil {
		return
	}
	e.checkAppInQueue()
	permissions, events := app.Granted.lack(app.Needed)
	if len(permissions) > 0 {
		e.fail("app-permission", app.URL, 0, "the App lacks "+text.List(permissions, "and"),
			`grant that in the App's settings, under "Permissions & events", then accept the change in each installation`)
	}
	if len(events) > 0 {
		e.fail("app-event", app.URL, 0, "the App is not subscribed to "+text.List(events, "and"),
			`subscribe in the App's settings, under "Permissions & events"`)
	}
	switch installation := app.Installation; {
	case app.Repository == "":
	case installation == nil:
		e.fail("app-installation", app.URL, 0, "the App is not installed on "+app.Repository, "install it from "+app.URL+"/installations/new")
	case installation.Suspended:
		e.fail("app-installation", app.URL, 0, fmt.Sprintf("the installation on %s is suspended", app.Repository), "unsuspend it in the account's settings, under GitHub Apps")
	case len(permissions)+len(events) == 0:
		if pending := slices.Concat(installation.Accepted.lack(app.Needed)); len(pending) > 0 {
			e.fail("app-installation", app.URL, 0, fmt.Sprintf("the installation on %s has not accepted %s", app.Repository, text.List(pending, "and")),
				"review the App's request in the account's settings, under GitHub Apps")
		}
	}
}

// checkAppInQueue takes a workflow that runs on merge_group as the sign of a merge queue.
// A required check that is never reported there holds up every merge.
func (e *exam) checkAppInQueue() {
	app := e.App
	hasQueue := slices.ContainsFunc(e.workflows, func(w workflow.Workflow) bool {
		_, ok := w.Trigger(event.MergeGroup)
		return ok && w.Runs("check") == 0 // init gives ours the trigger, queue or not
	})
	needed := slices.Concat(app.Granted.lack(app.Needed))
	missing := slices.DeleteFunc(slices.Concat(app.Granted.lack(app.Wanted)), func(grant string) bool {
		return slices.Contains(needed, grant)
	})
	if hasQueue && len(missing) > 0 {
		e.warn("app-permission", app.URL, 0,
			"the App lacks "+text.List(missing, "and")+", so it cannot report its check of specs in the merge queue",
			`add that in the App's settings, under "Permissions & events", then accept the change in each installation`)
	}
}

// lack returns what is needed and not granted.
func (g Grants) lack(needed Grants) (permissions, events []string) {
	rank := func(level string) int { return slices.Index([]string{"read", "write", "admin"}, level) }
	for _, scope := range slices.Sorted(maps.Keys(needed.Permissions)) {
		if level := needed.Permissions[scope]; rank(g.Permissions[scope]) < rank(level) {
			permissions = append(permissions, scope+": "+level)
		}
	}
	return permissions, slices.DeleteFunc(slices.Clone(needed.Events), func(event string) bool { return slices.Contains(g.Events, event) })
}
