package whatif

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// judgeable gives the rules whose conditions the run's log can answer, and notes the others.
func (r *replay) judgeable(w policy.Work, run runs.Run) (rules []config.Rule) {
	for _, rule := range r.cfg.Rules {
		if !mayApply(rule, w) {
			continue
		}
		if unknown := unknownConditions(rule.When, run); unknown != nil {
			r.result.cannotJudge(rule.At.String(), "a log does not show "+text.List(unknown, "or"))
			continue
		}
		if rule.ReviewsOnlyNew() {
			r.result.cannotJudge(rule.At.String(), "what `only_new` saves depends on what each push changed")
		}
		if rule.Effort != "" {
			r.result.cannotJudge(rule.At.String(), "what another `effort` costs is not known")
		}
		rules = append(rules, rule)
	}
	return rules
}

// mayApply reports whether the rule's workflow, job and event fit, as far as the log shows those.
func mayApply(rule config.Rule, w policy.Work) bool {
	var when config.When
	if w.Workflow != "" {
		when.Workflow = rule.When.Workflow
	}
	if w.Job != "" {
		when.Job = rule.When.Job
	}
	for _, event := range rule.When.Event {
		name, _, _ := strings.Cut(event, ".")
		when.Event = append(when.Event, name)
	}
	if w.Event == "" {
		when.Event = nil
	}
	return len(w.MayApply(config.Config{Rules: []config.Rule{{When: when}}})) > 0
}

// unknownConditions names what a rule asks about, and the run's log does not show.
func unknownConditions(when config.When, run runs.Run) (unknown []string) {
	wholeEvent := slices.ContainsFunc(when.Event, func(name string) bool { return strings.EqualFold(name, run.Event) })
	for _, condition := range []struct {
		missing bool
		what    string
	}{
		{len(when.Workflow) > 0 && run.Workflow == "", "the `workflow`, unless its folder is named for it"},
		{len(when.Job) > 0 && run.Job == "", "the `job` of some runs"},
		{len(when.Event) > 0 && run.Event == "", "the `event` of some runs"},
		{len(when.Event) > 0 && run.Event != "" && !wholeEvent, "an `event`'s action"},
		{len(when.Mode) > 0 && !run.Log.Recorded && !onPullEvent(run), "the `mode` of a run that is no review"},
		{len(when.Label) > 0, "`label`"},
		{len(when.Author) > 0, "`author`"},
		{when.Draft != nil, "`draft`"},
		{len(when.Paths) > 0, "`paths`"},
		{when.MaxLines > 0, "`max_lines`"},
		{when.EarlierRuns > 0 && run.Pull == 0 && (onPullEvent(run) || run.Event == ""), "the pull request of some runs"},
	} {
		if condition.missing {
			unknown = append(unknown, condition.what)
		}
	}
	return unknown
}

// countable reports whether the log shows what a limit needs, and notes it if not.
func (r *replay) countable(limit policy.Limit, run runs.Run) bool {
	var missing, rule string
	if run.At.IsZero() {
		missing = "when they ran"
	} else if limit.Per == policy.Sender && run.Requester == "" {
		missing = "who asked for them"
	}
	if limit.FromRule() {
		rule = limit.At.String()
	}
	if missing != "" {
		r.result.cannotJudge(cmp.Or(rule, "limits"), "`"+limit.Key+"` leaves out the runs that do not show "+missing)
	}
	return missing == ""
}
