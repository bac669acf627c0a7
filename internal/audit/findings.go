package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A Finding is something to mend in one job. Its words are plain text, and may hold names from a log.
type Finding struct {
	Kind       string `json:"kind"`
	Repository string `json:"repository"`
	Path       string `json:"path"`
	Job        string `json:"job"`

	Title  string `json:"title"`
	Detail string `json:"detail"`
	Fix    string `json:"fix"` // a command, or lines for a file

	// CostUSD is what the runs in question cost. SavingUSD is the part that the
	// fix is known to save, which is none for any of today's fixes.
	CostUSD   float64  `json:"cost_usd"`
	SavingUSD float64  `json:"saving_usd"`
	Runs      int      `json:"runs"`
	Links     []string `json:"links"` // to the most expensive of them
}

const maxLinks = 5

// A subject is a job under examination.
type subject struct {
	Job
	path, file string
	only       bool // it is its workflow's only job
	report     *Report
}

func (r *Report) find() {
	for _, w := range r.Workflows {
		for _, job := range w.Jobs {
			s := subject{job, w.Path, job.runs[0].Workflow, len(w.Jobs) == 1, r}
			for _, check := range []func() (Finding, []runs.Run){s.cutOff, s.denied, s.silent, s.undelivered, s.repeated, s.scheduled, s.runaways, s.uncapped} {
				f, affected := check()
				if len(affected) == 0 {
					continue
				}
				f.Repository = w.Repository
				f.Path = w.Path
				f.Job = job.ID
				f.Runs = len(affected)
				f.Links = links(affected)
				r.Findings = append(r.Findings, f)
			}
		}
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
}

func costliestFirst(affected []runs.Run) []runs.Run {
	return slices.SortedStableFunc(slices.Values(affected), func(a, b runs.Run) int { return cmp.Compare(b.Cost(), a.Cost()) })
}

func links(affected []runs.Run) []string {
	urls := []string{}
	for _, run := range costliestFirst(affected) {
		if run.URL != "" && len(urls) < maxLinks && !slices.Contains(urls, run.URL) {
			urls = append(urls, run.URL)
		}
	}
	return urls
}

func (s subject) share(affected []runs.Run) string {
	return fmt.Sprintf("%s of %s", text.Commas(len(affected)), text.Count(s.Runs, "run"))
}

func (s subject) cutOff() (Finding, []runs.Run) {
	affected := filter(s.runs, runs.Run.CutOff)
	f := Finding{
		Kind: "cut_off", Title: "A limit cut off " + s.share(affected), CostUSD: cost(affected),
		Detail: "They were paid for and did not finish. A higher limit costs more, and lets such runs finish.",
	}
	latest := s.runs[len(s.runs)-1]
	switch {
	case s.BudgetHits > s.CapHits:
		f.Fix = fmt.Sprintf("# In the step's claude_args:\n--max-budget-usd=%.2f", max(s.BudgetUSD, latest.BudgetUSD))
	case s.Cap < s.MaxTurns:
		f.Fix = fmt.Sprintf("# In the step's claude_args:\n--max-turns=%d\n# Or let scopefit size each run:\n%s", s.MaxTurns, s.adopt("--resize"))
	case len(affected) > 0 && affected[len(affected)-1].MaxTurns < s.Cap:
		f.Detail = fmt.Sprintf("They were paid for and did not finish. The latest run had a higher cap, of %d.", s.Cap)
		f.Fix = "# To size each run:\n" + s.adopt("--resize")
	default:
		f.Fix = fmt.Sprintf("# Ask for less in one run, or in the step's claude_args:\n--max-turns=%d", s.Cap*3/2)
	}
	return f, affected
}

func (s subject) denied() (Finding, []runs.Run) {
	affected := filter(s.runs, func(r runs.Run) bool { return r.HeldBackByDenials(config.DenialShare) })
	calls, tools := 0, []string{}
	for _, run := range affected {
		calls += run.Denied()
		for tool := range run.Denials {
			if joblog.IsToolName(tool) && !slices.Contains(tools, tool) {
				tools = append(tools, tool)
			}
		}
	}
	slices.Sort(tools)
	f := Finding{
		Kind: "denied", Title: "Denied tools took up " + s.share(affected), CostUSD: cost(affected),
		Detail: fmt.Sprintf("%s were denied, at least one for every three turns. Allow what the prompt needs, or tell the agent what it may use.", text.Count(calls, "call")),
		Fix:    "# In the step's claude_args, for example:\n--allowedTools \"Bash(gh pr view:*),Bash(gh pr diff:*),Bash(gh issue view:*)\"",
	}
	if len(tools) > 0 {
		f.Detail += " The calls were to " + text.List(tools[:min(len(tools), 5)], "and") + "."
	}
	return f, affected
}

func (s subject) silent() (Finding, []runs.Run) {
	affected := filter(s.runs, func(r runs.Run) bool {
		return r.Log.Silent != "" && joblog.JobKind(r) == sizing.PullReview && r.Outcome == agent.Success
	})
	f := Finding{Kind: "posted_nothing", Title: text.Count(len(affected), "review") + " succeeded with no way to post", CostUSD: cost(affected)}
	if len(affected) > 0 && affected[len(affected)-1].Log.Silent == runs.NoCommentFlag {
		f.Detail = "Without --comment the review plugin posts nothing."
		f.Fix = "# At the end of the step's prompt:\n--comment"
	} else {
		f.Detail = "A step with a prompt posts no comment of its own, and this one allows no tool that does. Unless a later step or the repository's settings see to it, nobody read these reviews."
		f.Fix = "# In the step's claude_args; and tell the agent to use it:\n--allowedTools \"Bash(gh pr comment:*)\""
	}
	return f, affected
}

// undelivered finds the reviews that only record can tell from real ones.
func (s subject) undelivered() (Finding, []runs.Run) {
	affected := filter(s.runs, func(r runs.Run) bool {
		hollow := r.Found(runs.PostsDenied) || r.Found(runs.AgentsRunning)
		return hollow && joblog.JobKind(r) == sizing.PullReview && !r.JobFailed && r.Log.Silent == ""
	})
	f := Finding{
		Kind: "no_review", Title: s.share(affected) + " passed without a review", CostUSD: cost(affected),
		Detail: "In the latest, every call to post was denied. The error on its page names what to allow.",
		Fix:    "# In the step's claude_args, for example:\n--allowedTools \"Bash(gh pr comment:*)\"",
	}
	if len(affected) > 0 && affected[len(affected)-1].Found(runs.AgentsRunning) {
		f.Detail = "In the latest, the agent ended while its subagents were still working."
		f.Fix = "# In the job's env:\nCLAUDE_CODE_DISABLE_BACKGROUND_TASKS: 1"
	}
	return f, affected
}

func (s subject) repeated() (Finding, []runs.Run) {
	const enough = 3
	var extra []runs.Run
	pulls, most := 0, 0
	reviews := filter(s.runs, func(r runs.Run) bool {
		return joblog.JobKind(r) == sizing.PullReview && pullKey(r) != "" && r.Delivered()
	})
	for _, affected := range runs.Group(reviews, pullKey) {
		var rounds []string // the legs of a matrix are one round
		for _, run := range affected {
			round := run.ID
			if run.RunID != 0 {
				round = fmt.Sprint(run.RunID, run.RunAttempt)
			}
			if !slices.Contains(rounds, round) {
				rounds = append(rounds, round)
			}
			if slices.Index(rounds, round) >= enough {
				extra = append(extra, run)
			}
		}
		if len(rounds) > enough {
			pulls = pulls + 1
			most = max(most, len(rounds))
		}
	}
	return Finding{
		Kind: "repeated_review", Title: fmt.Sprintf("%s had more than %d reviews", text.Count(pulls, "pull request"), enough),
		CostUSD: cost(extra),
		Detail: fmt.Sprintf("One had %d. With only_new, a later review reads the files that changed since the last one, "+
			"and is skipped if none did. What that saves has not been measured with a live model.", most),
		Fix: s.rule("", "only_new: true"),
	}, extra
}

// pullKey tells pull requests apart. GitHub gives no number for a closed one or a fork's, so the branch stands in.
func pullKey(r runs.Run) string {
	switch {
	case r.Pull != 0:
		return strconv.Itoa(r.Pull)
	case r.HeadBranch == "":
		return ""
	case r.Fork:
		return r.Requester + ":" + r.HeadBranch
	}
	return ":" + r.HeadBranch
}

func (s subject) scheduled() (Finding, []runs.Run) {
	onSchedule := func(r runs.Run) bool { return r.Event == "schedule" }
	affected, total := filter(s.runs, onSchedule), s.report.Total.CostUSD
	if len(affected) == 0 || 5*cost(affected) < total || 2*cost(filter(s.report.Runs, onSchedule)) <= total {
		return Finding{}, nil
	}
	return Finding{
		Kind: "schedule", Title: fmt.Sprintf("A schedule is %.0f%% of the spend", 100*cost(affected)/total), CostUSD: cost(affected),
		Detail: "It runs whether or not there is work. Run it less often, or try a cheaper model on half of its runs.",
		Fix:    s.rule("", "trial: {model: "+cheaper(affected[len(affected)-1].Model)+", share: 0.5}"),
	}, affected
}

func cheaper(model string) string {
	if strings.Contains(model, "sonnet") || strings.Contains(model, "haiku") {
		return "haiku"
	}
	return "sonnet"
}

func (s subject) runaways() (Finding, []runs.Run) {
	from := runawayCost(s.runs)
	affected := costliestFirst(filter(s.runs, func(r runs.Run) bool { return r.Cost() >= from }))
	if len(affected) == 0 {
		return Finding{}, nil
	}
	return Finding{
		Kind: "runaway", Title: s.share(affected) + " cost five times the usual or more", CostUSD: cost(affected),
		Detail: fmt.Sprintf("The most expensive cost %s. A budget stops such a run, with its work unfinished.", text.Dollars(affected[0].Cost())),
		Fix:    fmt.Sprintf("# In the step's claude_args:\n--max-budget-usd=%.2f", cmp.Or(s.BudgetUSD, from)),
	}, affected
}

func (s subject) uncapped() (Finding, []runs.Run) {
	if !s.runs[len(s.runs)-1].Log.Uncapped {
		return Finding{}, nil
	}
	return Finding{
		Kind: "no_cap", Title: "Nothing limits its turns or its cost",
		Detail: "A cap is insurance against one run going on for hours. It does not make finished work cheaper.",
		Fix:    fmt.Sprintf("%s\n# Or in the step's claude_args:\n--max-turns=%d", s.adopt(""), s.MaxTurns),
	}, filter(s.runs, func(r runs.Run) bool { return r.Log.Uncapped })
}

// plain is a name that needs no quotes, in a shell or in YAML. Any other is left out of a fix.
var plain = regexp.MustCompile(`^[\w.][\w./-]*$`)

func (s subject) adopt(flag string) string {
	words := "scopefit adopt " + flag
	if workflow.IsFile(s.file) && plain.MatchString(s.path) {
		words += " " + s.path
	}
	return strings.Join(strings.Fields(words), " ")
}

// rule is a rule of the config for this job, with the command that makes rules apply to it.
func (s subject) rule(condition, effect string) string {
	var when []string
	if workflow.IsFile(s.file) {
		when = append(when, "workflow: "+yamlString(s.file))
	}
	if s.ID != "" && (when == nil || !s.only) {
		when = append(when, "job: "+yamlString(s.ID))
	}
	if condition != "" {
		when = append(when, condition)
	}
	return fmt.Sprintf("# After %s, in %s:\nrules:\n  - when: {%s}\n    %s", s.adopt(""), config.Path, strings.Join(when, ", "), effect)
}

func yamlString(s string) string {
	if plain.MatchString(s) {
		return s
	}
	return strconv.Quote(s)
}
