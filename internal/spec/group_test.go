package spec

import (
	"slices"
	"testing"
)

func TestGroupFollowsHowPeopleNameTracksAndPlans(t *testing.T) {
	const phase, tracks = ".planning/phases/04-gui/", "conductor/tracks/"
	for name, features := range map[string][][]string{
		"tracks sorted into a folder": {
			{tracks + "admin/roles/notes/api.md", tracks + "admin/roles/plan.md", tracks + "admin/roles/spec.md"},
			{tracks + "admin/users/plan.md", tracks + "admin/users/spec.md"},
		},
		"a plan with a longer name than its summary": {
			{phase + "04-02-SUMMARY.md", phase + "04-02-login-PLAN.md"},
			{phase + "04-03-logout-PLAN.md"},
		},
		"a fix to a finished plan": {
			{phase + "04-02-PLAN.md", phase + "04-02-SUMMARY.md"},
			{phase + "04-02-FIX-PLAN.md"},
		},
		"a summary of a whole phase": {{phase + "04-01-PLAN.md"}, {phase + "04-02-PLAN.md"}, {phase + "04-SUMMARY.md"}},
	} {
		sets := Group(slices.Concat(features...))
		for _, want := range features {
			if !slices.ContainsFunc(sets, func(set FileSet) bool { return slices.Equal(set.Paths, want) }) {
				t.Errorf("%s: %v is not among %v", name, want, sets)
			}
		}
	}
	if !(Document{Path: phase + "04-SUMMARY.md", Text: "# Done"}).IsCompanion() {
		t.Error("a summary alone is a feature")
	}
}
