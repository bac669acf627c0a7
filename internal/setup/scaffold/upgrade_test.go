package scaffold_test

import (
	"slices"
	"testing"
)

func TestInitReportsNoLossFromAWorkflowThatAnEarlierInitWrote(t *testing.T) {
	plan := initialise(t, repoWith(t, "testdata/released/scopefit.yml"), false)
	if len(plan.NotCarried) > 0 || plan.Before != "a cap sized for each request" {
		t.Errorf("not carried over: %q; before: %s", plan.NotCarried, plan.Before)
	}
	if !slices.Contains(plan.Carried, "input anthropic_api_key") {
		t.Errorf("carried over only %q", plan.Carried)
	}
}
