package request

import "testing"

func TestRunAllIsToldFromATaskThatBeginsWithAll(t *testing.T) {
	for body, want := range map[string]struct {
		verb   Verb
		budget float64
	}{
		"/scopefit run all":                          {VerbRunAll, 0},
		"/scopefit Run ALL!":                         {VerbRunAll, 0},
		"/scopefit run all budget=20":                {VerbRunAll, 20},
		"/scopefit run budget=20 all":                {VerbRunAll, 20},
		"/scopefit run all, budget=$20":              {VerbRunAll, 20},
		"@claude `/scopefit run all budget=20`":      {VerbRunAll, 20},
		"/scopefit run all of them please budget=20": {VerbRunAll, 20},
		"/scopefit run all the sub-issues":           {VerbRunAll, 0},
		"/scopefit run all\n\nKeep the API as it is": {VerbRunAll, 0},
		"/scopefit run all budget=20 and add tests":  {VerbRunAll, 20},
		"/scopefit run all the tests":                {VerbRun, 0},
		"/scopefit run allocation checks budget=2":   {VerbRun, 2},
	} {
		c, _ := readCommand(body, "@claude")
		if c.Verb != want.verb || c.Given.BudgetUSD != want.budget || !c.Mistake.IsZero() || !c.Doubt.IsZero() {
			t.Errorf("%q is read as %+v, want %+v", body, c, want)
		}
	}
}
