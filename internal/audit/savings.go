package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// This file has the checks for money that could be saved.

// dearerModel finds a change of model that made the job's runs cost clearly more.
func (s subject) dearerModel() Finding {
	const clearly = 1.2 // times as much
	change, before, after := lastModelChange(s.report.lineages[jobKey(s.latest())])
	if change.To == "" {
		return Finding{}
	}
	was := runs.Sum(before).MeanCost()
	now := runs.Sum(after).MeanCost()
	// A few runs can differ that much by chance, so the list prices have a say too.
	ratio, known := s.prices().Ratio(change.From, change.To)
	if now < clearly*was || (!known || ratio >= 1) && min(len(before), len(after)) < 10 {
		return Finding{}
	}
	return Finding{
		Title:    fmt.Sprintf("The model changed from %s to %s", change.From, change.To),
		facts:    fmt.Sprintf("A run went from %s to %s on %s.", text.Dollars(was), text.Dollars(now), shortDate(change.At)),
		Detail:   "A step that names no model, or only an alias, changes model without any edit.",
		affected: filter(s.runs, func(r runs.Run) bool { return r.Model == change.To && !r.At.Before(change.At) }),
		remedy: remedy{
			advice: "Go back to " + change.From, rule: "model: " + yamlString(change.From),
			edit:  inArgs + "--model " + yamlString(change.From),
			saves: 1 - was/now, assumption: "a run then costs what it did before the change",
		},
	}
}

func (s subject) prices() config.Prices { return s.report.config(s.repository).Record.Prices }

// costlyModel offers a trial to a job that runs on a dearer model than Sonnet, and has no cheaper one to go back to.
func (s subject) costlyModel() Finding {
	const (
		enough = 5 // runs
		share  = 0.5
	)
	model, _ := commonestModel(latest(s.runs, enough))
	affected := filter(s.runs, func(r runs.Run) bool { return r.Model == model && r.Cost() > 0 })
	ratio, known := s.prices().Ratio("sonnet", model)
	onTrial := slices.ContainsFunc(s.runs, func(r runs.Run) bool { return r.Arm != "" })
	if !known || ratio > 0.6 || len(affected) < enough || onTrial || len(s.dearerModel().affected) > 0 {
		return Finding{}
	}
	return Finding{
		Title:    s.share(affected) + " used " + model,
		Detail:   "Whether a cheaper model does as well depends on the work. Later audits set the two side by side.",
		affected: affected,
		remedy: remedy{
			advice: "Try Sonnet on half of the runs", rule: fmt.Sprintf("trial: {model: sonnet, share: %v}", share),
			saves: share * (1 - ratio), assumption: "Sonnet uses as many tokens, at its list price",
		},
	}
}

// repeated finds pull requests with many reviews. It never advises a limit on them, which would leave changes unread.
func (s subject) repeated() Finding {
	const (
		enough = 3
		saved  = 1.0 / 3 // in a replay, the median pull request had 32% fewer lines to review
	)
	var extra, later []runs.Run
	var pulls, most int
	// A fork's pull request is always reviewed whole, and a run with a fingerprint has only_new already.
	canNarrow := func(r runs.Run) bool { return isReview(r) && r.Delivered() && !r.Fork && r.Patches == "" }
	for _, reviews := range s.byPull(canNarrow) {
		var rounds []string // the legs of a matrix are one round
		for _, run := range reviews {
			round := run.ID
			if run.RunID != 0 {
				round = fmt.Sprint(run.RunID, run.RunAttempt)
			}
			rounds = appendNew(rounds, round)
			if round != rounds[0] {
				later = append(later, run)
			}
			if slices.Index(rounds, round) >= enough {
				extra = append(extra, run)
			}
		}
		if len(rounds) > enough {
			pulls++
			most = max(most, len(rounds))
		}
	}
	return Finding{
		Title:    fmt.Sprintf("%s had more than %d reviews", text.Count(pulls, "pull request"), enough),
		facts:    fmt.Sprintf("One had %d.", most),
		Detail:   "With only_new, a later review reads the files that changed since the last one, and is skipped if none did.",
		affected: extra,
		remedy: remedy{
			advice: "Review only what is new", rule: "only_new: true", done: s.latest().Patches != "",
			saves:      saved * s.shareOfCost(cost(later)),
			assumption: "each review after the first costs a third less, which has not been measured with a live model",
		},
	}
}

func (s subject) shareOfCost(dollars float64) float64 { return dollars / max(cost(s.runs), 0.01) }

func (s subject) scheduled() Finding {
	const habit = 3 // runs
	onSchedule := func(r runs.Run) bool { return r.Event == "schedule" }
	affected := filter(s.runs, onSchedule)
	if len(affected) < habit {
		return Finding{}
	}
	total := cost(s.all)
	if 5*cost(affected) < total || 2*cost(filter(s.all, onSchedule)) <= total {
		return Finding{}
	}
	return Finding{
		Title:    fmt.Sprintf("A schedule is %.0f%% of the spend", 100*cost(affected)/total),
		Detail:   "It runs whether or not there is work.",
		affected: affected,
		remedy: remedy{
			advice: "Run the schedule half as often", edit: "# In the workflow, change the cron line under on.schedule.",
			saves: s.shareOfCost(cost(affected)) / 2, assumption: "each run costs what it does now",
			done: hasSlowed(filter(s.Job.runs, onSchedule)),
		},
	}
}

// hasSlowed reports whether the latest scheduled runs are clearly further apart than the first ones were.
func hasSlowed(scheduled []runs.Run) bool {
	const (
		few     = 5    // gaps, so that a weekend does not decide
		clearly = 1.75 // times; GitHub often starts a schedule late
	)
	var gaps []float64
	for i := 1; i < len(scheduled); i++ {
		run, previous := scheduled[i], scheduled[i-1]
		if run.RunID == 0 || run.RunID != previous.RunID { // the legs of a matrix start together
			gaps = append(gaps, run.At.Sub(previous.At).Hours())
		}
	}
	if len(gaps) < 2*few {
		return false
	}
	return median(gaps[len(gaps)-few:]) > clearly*median(gaps[:len(gaps)/2])
}

func (s subject) runaways() Finding {
	var affected []runs.Run
	for _, ofModel := range runs.Group(s.runs, modelOf) {
		from := runawayCost(ofModel)
		affected = append(affected, filter(ofModel, func(r runs.Run) bool { return r.Cost() >= from })...)
	}
	if len(affected) == 0 {
		return Finding{}
	}
	affected = costliestFirst(affected)
	budget := cmp.Or(s.BudgetUSD, affected[len(affected)-1].Cost())
	f := Finding{
		Title:    s.share(affected) + " cost five times the usual or more",
		facts:    "The most expensive cost " + text.Dollars(affected[0].Cost()) + ".",
		Detail:   "A budget stops such a run, with its work unfinished.",
		affected: affected,
		remedy: remedy{
			advice: "Set a budget for each run", edit: inArgs + fmt.Sprintf("--max-budget-usd=%.2f", budget),
			assumption: "such runs keep coming, and stop at the budget",
			done:       s.latest().BudgetUSD > 0 && s.latest().BudgetUSD < affected[len(affected)-1].Cost(),
		},
	}
	if len(affected) > 1 { // a single run is no habit
		for _, run := range affected {
			f.remedy.saves += s.shareOfCost(max(run.Cost()-budget, 0))
		}
	}
	return f
}

func (s subject) uncapped() Finding {
	if !s.latest().Log.Uncapped {
		return Finding{}
	}
	return Finding{
		Title:    "Nothing limits its turns or its cost",
		Detail:   "A cap is insurance against one run going on for hours. It does not make finished work cheaper.",
		affected: filter(s.runs, func(r runs.Run) bool { return r.Log.Uncapped }),
		remedy: remedy{
			advice: "Give each run a cap", adopt: true,
			edit: inArgs + fmt.Sprintf("--max-turns=%d", s.MaxTurns),
		},
	}
}
