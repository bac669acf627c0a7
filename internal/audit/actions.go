package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// An Action is one thing to do. It stands for the last thirty days' findings that have the same remedy.
type Action struct {
	Kind   string `json:"kind"`  // of its findings
	Title  string `json:"title"` // what to do
	Detail string `json:"detail"`
	Places
	Failure bool `json:"failure"` // work is not getting done

	// SavingUSD is dollars a month, or in the runs that were read if those span less than a week.
	// It leaves out what the other actions save, so savings can be added up.
	SavingUSD  float64 `json:"saving_usd"`
	Assumption string  `json:"assumption,omitempty"` // on which the saving rests

	Edit     string   `json:"edit,omitempty"` // lines for a workflow, under a comment that says where they go
	InConfig bool     `json:"in_config"`      // the report's Config does it
	Links    []string `json:"links"`

	findings []Finding // the most expensive first
}

const mostActions = 5

// advise picks the things to do, and writes the config and the commands that do them.
func (r *Report) advise() {
	findings := slices.DeleteFunc(r.find(r.isRecent), func(f Finding) bool {
		renamed := r.presentKey(f.affected[0]) != jobKey(f.affected[0])
		return f.remedy.done || renamed
	})
	findings = withoutRivalRules(findings)

	// Each saving is a share of what the job's earlier ones have left, so no dollar counts twice.
	left := map[string]float64{}
	for i, f := range findings {
		job := jobKey(f.affected[0])
		if _, known := left[job]; !known {
			left[job] = f.subject.monthlyCost()
		}
		findings[i].SavingUSD = left[job] * f.remedy.saves
		left[job] -= findings[i].SavingUSD
	}

	slices.SortStableFunc(findings, failuresFirst)
	r.Actions = []Action{}
	for _, f := range findings {
		i := slices.IndexFunc(r.Actions, func(a Action) bool { return a.Title == f.remedy.advice })
		if i < 0 {
			i = len(r.Actions)
			r.Actions = append(r.Actions, Action{Kind: f.Kind, Title: f.remedy.advice, Failure: f.check.failure})
		}
		r.Actions[i].findings = append(r.Actions[i].findings, f)
	}
	for i := range r.Actions {
		r.describe(&r.Actions[i])
	}
	r.Actions = best(r.Actions)
	r.Config = configFor(r.Actions)
	r.Commands = r.commandsFor(r.Actions)
}

// monthlyCost is what the job costs now: its recent number of runs, at their cost on its present model.
func (s subject) monthlyCost() float64 {
	paid := filter(s.runs, func(r runs.Run) bool { return r.Cost() > 0 })
	dollars := cost(paid)
	if change, _, after := lastModelChange(s.runs); change.To != "" {
		dollars = float64(len(paid)) * runs.Sum(after).MeanCost()
	}
	if s.report.hasWeek() {
		return dollars * s.report.Recent.perMonth()
	}
	return dollars
}

// withoutRivalRules keeps one choice of model for each condition: that of the most expensive job.
// One config serves every repository, and a rule cannot name one.
func withoutRivalRules(findings []Finding) []Finding {
	choosesModel := func(f Finding) bool { return strings.Contains(f.remedy.rule, "model:") }
	chosen := map[string]string{}
	for _, f := range slices.SortedStableFunc(slices.Values(findings), failuresFirst) {
		if choosesModel(f) {
			chosen[f.subject.when()] = cmp.Or(chosen[f.subject.when()], f.remedy.rule)
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		return choosesModel(f) && chosen[f.subject.when()] != f.remedy.rule
	})
}

// describe fills an action in from its findings.
func (r Report) describe(a *Action) {
	first := a.findings[0]
	var affected []runs.Run
	var edits []string
	for _, f := range a.findings {
		a.add(f.Repository, f.Path)
		a.SavingUSD += f.SavingUSD
		a.InConfig = a.InConfig || f.remedy.rule != ""
		affected = append(affected, f.affected...)
		edits = appendNew(edits, f.remedy.edit)
	}
	a.SavingUSD = cents(a.SavingUSD)
	if a.SavingUSD > 0 {
		a.Assumption = first.remedy.assumption
	}
	a.Links = links(affected)
	a.Detail = first.Title + ". " + first.Detail
	if len(a.findings) > 1 {
		a.Detail = fmt.Sprintf("%s %s. %s", text.Count(len(affected), "run"), first.check.did, first.general)
	}
	a.Edit = first.remedy.edit
	// The config does not reach the caller of a shared workflow, so its edit is the one to show.
	if i := slices.IndexFunc(a.findings, func(f Finding) bool { return f.remedy.rule == "" }); i > 0 {
		a.Edit = a.findings[i].remedy.edit
	} else if len(edits) > 1 {
		job := text.Printable(place(r, first.Repository, first.Path, first.Job))
		a.Edit += "\n# That is for " + job + "; --all has each job's."
	}
}

// best orders actions, and keeps the first few. However many failures there are, the largest saving keeps a place.
func best(actions []Action) []Action {
	urgency := func(a Action) int {
		if !a.Failure {
			return len(checks)
		}
		return slices.IndexFunc(checks, func(c check) bool { return c.kind == a.Kind })
	}
	slices.SortStableFunc(actions, func(a, b Action) int {
		return cmp.Or(cmp.Compare(urgency(a), urgency(b)), cmp.Compare(b.SavingUSD, a.SavingUSD))
	})
	if i := slices.IndexFunc(actions, func(a Action) bool { return a.SavingUSD > 0 }); i >= mostActions {
		actions[mostActions-1] = actions[i]
	}
	return actions[:min(len(actions), mostActions)]
}

// configFor is a whole config file with the actions' rules, or "" if they have none.
func configFor(actions []Action) string {
	var conditions []string
	effects := map[string][]string{}
	for _, a := range actions {
		for _, f := range a.findings {
			if when := f.subject.when(); f.remedy.rule != "" {
				conditions = appendNew(conditions, when)
				effects[when] = appendNew(effects[when], f.remedy.rule)
			}
		}
	}
	if conditions == nil {
		return ""
	}
	lines := []string{"rules:"}
	for _, when := range conditions {
		lines = append(lines, "  - when: "+when)
		for _, effect := range effects[when] {
			lines = append(lines, "    "+effect)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// commandsFor adopts the workflows that the actions need adopted.
func (r Report) commandsFor(actions []Action) []string {
	var paths []string
	places := map[string]*Places{}
	for _, a := range actions {
		for _, f := range a.findings {
			if f.remedy.adopt {
				paths = appendNew(paths, f.Path)
				places[f.Path] = cmp.Or(places[f.Path], &Places{})
				places[f.Path].add(f.Repository, f.Path)
			}
		}
	}
	commands := []string{}
	for _, path := range paths {
		command := adoptCommand(path)
		if names := places[path].Repositories; len(names) > 2 {
			command += fmt.Sprintf("  # in %d repositories", len(names))
		} else if len(r.repositories()) > 1 {
			command += "  # in " + text.Printable(text.List(names, "and"))
		}
		commands = appendNew(commands, command)
	}
	return commands
}
