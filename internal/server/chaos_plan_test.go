//go:build integration

package server_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// A fate is what people do to a plan, besides merging its pull requests, reordering it and answering its pauses.
type fate int

const (
	leftToRun fate = iota
	shortOfMoney
	stoppedForGood
	stoppedAndResumed
	blockerDropped
	askedAgain // during each run, for no reason
	fates      // how many there are
)

const (
	parentIssue = 1
	firstPart   = 2
	lastPart    = 5
	smallBudget = 3 // dollars, where each of the four runs may spend 2
)

// A chaosPlan is a parent and its sub-issues in a repository of their own, and the people who tend them.
// They learn of a pause only from its comment, so a plan that waits without saying why never ends.
type chaosPlan struct {
	*githubtest.Repo
	gh       *githubtest.Server
	random   *rand.Rand
	fate     fate
	parallel int

	asked    []planComment
	answered int               // how many notices of a pause
	age      map[int64]int     // of each run, in turns
	pulls    map[int]int       // by sub-issue
	closedAt map[int]time.Time // likewise
	stopping bool              // a stop has been asked for, and nothing since
	tooLate  []int             // the sub-issues that were still blocked when the parent said that it had stopped
	resumed  time.Time
}

// A planComment is one "/scopefit run all".
type planComment struct {
	at     time.Time
	budget float64 // 0 for none
}

func newChaosPlan(gh *githubtest.Server, index int) *chaosPlan {
	p := &chaosPlan{
		Repo: newRepo(gh, fmt.Sprintf("owner%d/plan%d", index%10, index)),
		gh:   gh, random: rand.New(rand.NewPCG(*chaosSeed, uint64(2+index))),
		fate: fate(index) % fates, parallel: 1 + index/int(fates)%2,
		age: map[int64]int{}, pulls: map[int]int{}, closedAt: map[int]time.Time{},
	}
	p.SetFile(config.Path, fmt.Sprintf(
		"limits: {runs_per_issue: 0, runs_per_repo: 0, max_budget_usd: 2}\nslices: {parallel: %d}", p.parallel))
	p.OpenIssue("alice", "Billing", "All of it.")
	for part := firstPart; part <= lastPart; part++ {
		p.OpenIssue("stranger", fmt.Sprint("Step ", part), "Please do this.")
		if part == lastPart {
			p.SetBlockers(part, part-1, firstPart)
		} else if part > firstPart && p.random.IntN(2) == 0 {
			p.SetBlockers(part, firstPart)
		}
	}
	p.reorder()
	return p
}

func (p *chaosPlan) reorder() {
	order := p.random.Perm(lastPart - firstPart + 1)
	for i := range order {
		order[i] += firstPart
	}
	p.SetSubIssues(parentIssue, order...)
}

// turn lets some time pass. Any hook may come twice, and a third of those that are not commands are lost.
func (p *chaosPlan) turn() (deliveries []githubtest.Hook) {
	events := slices.DeleteFunc(p.work(), func(githubtest.Hook) bool { return p.random.IntN(3) == 0 })
	for _, hook := range append(events, p.command()...) {
		deliveries = append(deliveries, hook)
		if p.random.IntN(2) == 0 {
			hook.GUID += "-replayed"
			deliveries = append(deliveries, hook)
		}
	}
	if p.random.IntN(2) == 0 {
		p.reorder()
	}
	return deliveries
}

// work ends each run, merges its pull request, and only some turns later closes its issue.
func (p *chaosPlan) work() (hooks []githubtest.Hook) {
	for i, run := range p.Runs() {
		part := issueOfRun(run)
		p.age[run.ID]++
		switch age := p.age[run.ID]; {
		case run.Conclusion == "" && (age < 2 || p.stopping):
		case run.Conclusion == "" && i < 2 && p.fate == leftToRun:
			hooks = append(hooks, p.CompleteRun(run.ID, "failure"))
		case run.Conclusion == "":
			p.pulls[part] = p.OpenPull(githubtest.NewPull{
				Author: "alice", Head: request.WorkBranch(part), Files: githubtest.Files{fmt.Sprint(part, ".go"): "package app\n"},
			}).Number
			p.age[run.ID] = 0
			hooks = append(hooks, p.FinishRun(run.ID))
		case run.Conclusion != "success" || p.Issue(part).Closed:
		case p.fate == blockerDropped && part == firstPart:
			hooks = append(hooks, p.close(part, p.DropIssue))
		case age == 1:
			p.Merge(p.pulls[part])
		case p.fate == askedAgain && !strings.Contains(p.status(), fmt.Sprintf("#%d is merged", p.pulls[part])):
		case p.random.IntN(2) == 0:
			hooks = append(hooks, p.close(part, p.CloseIssue))
		}
	}
	return hooks
}

func (p *chaosPlan) close(part int, how func(number int, by string) githubtest.Hook) githubtest.Hook {
	p.closedAt[part] = p.gh.Now()
	return how(part, "alice")
}

// command is what people say on the parent, having read it.
func (p *chaosPlan) command() []githubtest.Hook {
	notices := p.notices()
	switch {
	case len(p.asked) == 0 && p.fate == shortOfMoney:
		return p.runAll(smallBudget)
	case len(p.asked) == 0:
		return p.runAll(0)
	case len(notices) > p.answered && p.fate != blockerDropped && !p.stopping:
		p.answered = len(notices)
		if p.fate == shortOfMoney {
			return p.runAll(4 * smallBudget)
		}
		return p.runAll(0)
	case p.fate == askedAgain && len(p.asked) <= len(p.Runs()) && len(p.closedAt) < lastPart-firstPart:
		return p.runAll(0)
	case p.fate != stoppedForGood && p.fate != stoppedAndResumed, !p.resumed.IsZero():
	case !p.stopping && (len(p.Runs()) > 0 || p.random.IntN(8) == 0):
		p.stopping = true
		return []githubtest.Hook{p.Comment(parentIssue, "alice", "/scopefit stop")}
	case p.tooLate == nil && p.stopping && p.saysStopped():
		return p.unblock()
	case p.tooLate != nil && p.fate == stoppedAndResumed && !p.hasLiveRun() && p.random.IntN(4) == 0:
		p.stopping = false
		p.resumed = p.gh.Now()
		return p.runAll(0)
	}
	return nil
}

func (p *chaosPlan) runAll(budget float64) []githubtest.Hook {
	p.asked = append(p.asked, planComment{p.gh.Now(), budget})
	body := "/scopefit run all"
	if budget > 0 {
		body += fmt.Sprint(" budget=", budget)
	}
	return []githubtest.Hook{p.Comment(parentIssue, "alice", body)}
}

// unblock tempts a stopped plan: it closes the sub-issues that could have started, which frees the others.
func (p *chaosPlan) unblock() (hooks []githubtest.Hook) {
	for part := firstPart; part <= lastPart; part++ {
		if len(p.Issue(part).BlockedBy) > 0 {
			p.tooLate = append(p.tooLate, part)
		} else {
			hooks = append(hooks, p.close(part, p.CloseIssue))
		}
	}
	return hooks
}

func (p *chaosPlan) status() string { return strings.Join(statusComments(p.Issue(parentIssue)), "\n") }

func (p *chaosPlan) saysStopped() bool { return strings.Contains(p.status(), "| stopped by alice |") }

func (p *chaosPlan) notices() []githubtest.Comment {
	return slices.DeleteFunc(p.Issue(parentIssue).CommentsBy(githubtest.AppLogin), func(c githubtest.Comment) bool {
		return !strings.HasPrefix(c.Body, "<!-- scopefit:pause")
	})
}

func (p *chaosPlan) hasLiveRun() bool {
	return slices.ContainsFunc(p.Runs(), func(run githubtest.Run) bool { return run.Conclusion == "" })
}

func issueOfRun(run githubtest.Run) int {
	number, _ := strconv.Atoi(run.Inputs["issue"])
	return number
}

// wrongStart says why a run should not have started, given those before it.
func (p *chaosPlan) wrongStart(run githubtest.Run, earlier []githubtest.Run) string {
	part := issueOfRun(run)
	openThen := func(number int) bool { return p.closedAt[number].IsZero() || p.closedAt[number].After(run.CreatedAt) }
	var latest planComment
	for _, comment := range p.asked {
		if comment.at.Before(run.CreatedAt) {
			latest = comment
		}
	}
	busy := 0
	promised, err := strconv.ParseFloat(run.Inputs["max_budget_usd"], 64)
	for _, other := range earlier {
		budget, _ := strconv.ParseFloat(other.Inputs["max_budget_usd"], 64)
		promised += budget // with no ledger, every run counts at its budget
		fellShort := other.Conclusion == "cancelled" || other.Conclusion == "failure" && other.UpdatedAt.Before(run.CreatedAt)
		if issueOfRun(other) == part && (!fellShort || latest.at.Before(other.UpdatedAt.Truncate(time.Second))) {
			return "twice"
		}
		if !fellShort && openThen(issueOfRun(other)) {
			busy++
		}
	}
	switch blockers := p.Issue(part).BlockedBy; {
	case slices.ContainsFunc(blockers, openThen), p.fate == blockerDropped && slices.Contains(blockers, firstPart):
		return "before its blockers were done"
	case busy >= p.parallel:
		return fmt.Sprintf("beside %d others", busy)
	case slices.Contains(p.tooLate, part) && (p.resumed.IsZero() || run.CreatedAt.Before(p.resumed)):
		return "after the stop"
	case err != nil, latest.budget > 0 && promised > latest.budget:
		return fmt.Sprintf("with $%v promised of a budget of $%v", promised, latest.budget)
	}
	return ""
}

// violation names the first run that should not have started, which no waiting can put right.
func (p *chaosPlan) violation() string {
	runs := p.Runs()
	for i, run := range runs {
		if why := p.wrongStart(run, runs[:i]); why != "" {
			return fmt.Sprintf("%s started %s", run.Title, why)
		}
	}
	return ""
}

// problem says what is not yet as it should be in the end.
func (p *chaosPlan) problem() string {
	status := p.status()
	switch parent := p.Issue(parentIssue); {
	case p.hasLiveRun():
		return "a run is still going"
	case repeatedMarker(parent) != "":
		return "two comments begin with " + repeatedMarker(parent)
	case p.fate == stoppedForGood:
		if p.tooLate == nil || parent.Closed || !p.saysStopped() {
			return "it has not stopped"
		}
	case p.fate == blockerDropped:
		return p.unexplained(status)
	case !parent.Closed || len(p.closedAt) != len(parent.SubIssues) || !strings.Contains(status, "**Finished.** 4 of 4"):
		return "it has not finished"
	case (p.fate == leftToRun || p.fate == shortOfMoney) && p.answered == 0:
		return "it never paused"
	}
	return ""
}

// unexplained checks a plan that can go no further: all that could be done is, and the rest says why not, once.
func (p *chaosPlan) unexplained(status string) string {
	const reason = "#2 was closed as not planned"
	if notices := p.notices(); len(notices) != 1 || !strings.Contains(notices[0].Body, reason) || !strings.Contains(status, reason) {
		return fmt.Sprintf("it has %d notices of its pause", len(notices))
	}
	for part := firstPart + 1; part <= lastPart; part++ {
		want := "done"
		if len(p.Issue(part).BlockedBy) > 0 {
			want = "paused"
		}
		row := regexp.MustCompile(fmt.Sprintf(`(?m)^\| #%d [^|]*\| \[?%s`, part, want))
		if !row.MatchString(status) {
			return fmt.Sprintf("#%d is not shown as %s", part, want)
		}
	}
	return ""
}
