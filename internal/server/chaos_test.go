//go:build integration

package server_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/pgtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
)

var (
	chaosRequests = flag.Int("chaos.requests", 200, "requests in a chaos test; the long form has 10000")
	chaosSeed     = flag.Uint64("chaos.seed", 1, "decides the requests, their order, the faults and the kills, but not how processes interleave")
)

func TestIntegrationChaosSQLite(t *testing.T) {
	newChaos(t, filepath.Join(t.TempDir(), "scopefit.db"), 1).run(nil)
}

func TestIntegrationChaosPostgres(t *testing.T) {
	cluster := pgtest.Start(t)
	newChaos(t, cluster.NewDatabase(t), 2).run(cluster)
}

type chaos struct {
	*testing.T
	random  *rand.Rand
	gh      *githubtest.Server
	env     []string
	servers []atomic.Pointer[servertest.Process]
	repos   []*chaosRepo
	plans   []*chaosPlan
	decoys  []*githubtest.Repo // have taken the names that others gave up

	later map[int][]func() []githubtest.Hook // what people will do, by wave
	done  map[string]int                     // how often each thing has happened

	refused atomic.Int64
	mu      sync.Mutex // guards the plans, and each repository's doomed, which the runner reads
}

type chaosRepo struct {
	*githubtest.Repo
	dailyBudget float64      // 0 for none
	asks        map[int]int  // how many requests each issue has
	doomed      map[int]bool // the issues whose runs only a stop will end
}

func newChaos(t *testing.T, database string, replicas int) *chaos {
	c := &chaos{
		T: t, random: rand.New(rand.NewPCG(*chaosSeed, 0)),
		gh:      githubtest.New(t, githubtest.Options{Seed: *chaosSeed, RunDelay: time.Second, Unchecked: *chaosRequests > 1000}),
		servers: make([]atomic.Pointer[servertest.Process], replicas),
		later:   map[int][]func() []githubtest.Hook{}, done: map[string]int{},
	}
	const requestsEach = 25
	for i := range max(10, *chaosRequests/requestsEach) {
		repo := &chaosRepo{Repo: newRepo(c.gh, fmt.Sprintf("owner%d/repo%d", i%10, i)), asks: map[int]int{}, doomed: map[int]bool{}}
		if i%2 == 0 {
			repo.SetWorkflow("scopefit-claude.yml", unqueued)
		}
		if i%3 == 0 {
			repo.dailyBudget = 40
		}
		repo.configure(5)
		c.repos = append(c.repos, repo)
	}
	const requestsPerPlan = 16
	for i := range max(int(fates), *chaosRequests/requestsPerPlan) {
		c.plans = append(c.plans, newChaosPlan(c.gh, i))
	}
	every := 2*time.Second + time.Duration(*chaosRequests)*2*time.Millisecond
	c.env = append(servertest.Env(c.gh, database), "SCOPEFIT_DISPATCH_WAIT=4s", fmt.Sprint("SCOPEFIT_RECONCILE_EVERY=", every))
	for _, fault := range []githubtest.Fault{
		{Operation: dispatch, Rate: 0.05, Lost: true, Drop: true},
		{Rate: 0.05},
		{Rate: 0.053, Lost: true}, // of the rest, which makes 10% of 5xx in all
		{Rate: 0.003, RetryAfter: time.Second},
		{Rate: 0.003, RetryAfter: time.Second, Status: http.StatusTooManyRequests},
		{Rate: 0.001, ResetIn: 2 * time.Second},
	} {
		c.gh.Fail(fault)
	}
	for i := range c.servers {
		c.servers[i].Store(startServer(t, c.env))
	}
	return c
}

func (r *chaosRepo) configure(budget float64) {
	r.SetFile(config.Path, fmt.Sprintf("limits: {runs_per_issue: 0, runs_per_repo: 0, max_budget_usd: %v, daily_budget_usd: %v}", budget, r.dailyBudget))
}

// run sends the deliveries in waves, and breaks something during each.
func (c *chaos) run(cluster *pgtest.Cluster) {
	actions, stopActions := c.startActions()
	defer stopActions()
	waves, crashes := min(max(6, *chaosRequests/50), 30), 0
	for wave := range waves {
		sent := c.send(c.script(wave, (wave+1)**chaosRequests/waves-wave**chaosRequests/waves))
		time.Sleep(time.Duration(c.random.Int64N(int64(time.Second))))
		if cluster != nil && wave%3 == 1 {
			cluster.Crash(c)
			cluster.Resume(c)
			crashes++
		} else {
			victim := &c.servers[c.random.IntN(len(c.servers))]
			victim.Load().Kill()
			victim.Store(startServer(c.T, c.env))
		}
		sent.Wait()
	}
	for wave := waves; len(c.later) > 0; wave++ {
		c.send(c.script(wave, 0)).Wait()
		time.Sleep(time.Second)
	}
	c.converge()
	stopActions()
	c.done["plans"] = len(c.plans)
	c.done["runs of plans"] = c.planRuns()
	c.Logf("seed %d: %d requests; %v; %d deliveries were refused, %d kills, %d database crashes; runs: %+v; %s",
		*chaosSeed, *chaosRequests, c.done, c.refused.Load(), waves-crashes, crashes, *actions, c.faults())
}

// script has people do what is due in a wave, and ask in every way. It returns each hook up to
// three times, out of order, and keeps a few back for a later wave.
func (c *chaos) script(wave, requests int) (deliveries []githubtest.Hook) {
	var hooks []githubtest.Hook
	for _, act := range c.later[wave] {
		hooks = append(hooks, act()...)
	}
	delete(c.later, wave)
	for range requests {
		hooks = append(hooks, c.ask(wave, c.anyRepo())...)
	}
	for range (requests + 99) / 100 {
		c.meddle(wave)
	}
	if requests > 0 && wave%2 == 0 {
		hooks = append(hooks, c.suspend(wave))
	}
	for _, hook := range hooks {
		for range 1 + c.random.IntN(3) {
			if late := hook; requests > 0 && c.random.IntN(10) == 0 {
				c.after(wave, func() []githubtest.Hook { return []githubtest.Hook{late} })
			} else {
				deliveries = append(deliveries, hook)
			}
			if c.random.IntN(2) == 0 {
				hook.GUID += "-replayed"
			}
		}
	}
	// Repeats mostly stay close, so that they race, and now and then come much later.
	for i := range deliveries {
		reach := min(len(deliveries)-i, []int{8, 8, 8, 500}[c.random.IntN(4)])
		j := i + c.random.IntN(reach)
		deliveries[i], deliveries[j] = deliveries[j], deliveries[i]
	}
	c.done["deliveries"] += len(deliveries)
	return deliveries
}

func (c *chaos) anyRepo() *chaosRepo { return c.repos[c.random.IntN(len(c.repos))] }

// after leaves something for the next wave.
func (c *chaos) after(wave int, act func() []githubtest.Hook) {
	c.later[wave+1] = append(c.later[wave+1], act)
}

// once leaves something for the first later wave in which it is ready, or for the last of many.
func (c *chaos) once(wave int, ready func() bool, act func() []githubtest.Hook) {
	const lastWave = 500
	c.after(wave, func() []githubtest.Hook {
		if ready() || wave > lastWave {
			return act()
		}
		c.once(wave+1, ready, act)
		return nil
	})
}

// ask makes one request, and returns the hooks that GitHub sends for it.
func (c *chaos) ask(wave int, repo *chaosRepo) (hooks []githubtest.Hook) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer func() { repo.asks[hooks[0].Number]++ }()
	latest := len(repo.asks)
	stopped := latest == 0 || slices.ContainsFunc(repo.Issue(latest).Comments, func(c githubtest.Comment) bool { return c.Body == "/scopefit stop" })
	switch kind := c.random.IntN(7); {
	case kind < 2 && !stopped:
		return []githubtest.Hook{repo.Comment(latest, "alice", "@claude add a test for it too")}
	case kind == 2:
		opened := repo.OpenIssue("alice", "Epic: rewrite the whole platform", epic, "claude")
		return []githubtest.Hook{opened, repo.Label(opened.Number, "alice", "claude")}
	case kind == 3:
		opened := repo.OpenIssue("stranger", "Crash on save", "It crashes.")
		return []githubtest.Hook{opened, repo.Comment(opened.Number, "alice", "/scopefit run")}
	case kind == 4:
		opened := ask(repo.Repo)
		repo.doomed[opened.Number] = true
		c.done["stops"]++
		stop := func() []githubtest.Hook {
			return []githubtest.Hook{repo.Comment(opened.Number, "alice", "/scopefit stop")}
		}
		if c.random.IntN(3) == 0 { // so soon that it races the request
			return append([]githubtest.Hook{opened}, stop()...)
		}
		c.once(wave, func() bool { return len(statusComments(repo.Issue(opened.Number))) > 0 }, stop)
		return []githubtest.Hook{opened}
	}
	return []githubtest.Hook{ask(repo.Repo)}
}

// meddle changes one repository's config and another's name, which a new repository takes a wave later.
func (c *chaos) meddle(wave int) {
	c.anyRepo().configure(float64(1 + c.random.IntN(5)))
	repo := c.anyRepo()
	name := repo.Slim().FullName()
	repo.Rename(name + "x")
	c.after(wave, func() []githubtest.Hook {
		decoy := newRepo(c.gh, name)
		for range len(repo.asks) {
			ask(decoy)
		}
		c.decoys = append(c.decoys, decoy)
		return nil
	})
	c.done["renames"]++
	c.done["config changes"]++
}

// suspend suspends an installation for a wave. Half the time, nothing tells of the end of that.
func (c *chaos) suspend(wave int) githubtest.Hook {
	repo, told := c.anyRepo(), c.random.IntN(2) == 0
	c.after(wave, func() []githubtest.Hook {
		if hook := repo.ChangeInstallation("unsuspend"); told {
			return []githubtest.Hook{hook}
		}
		return nil
	})
	c.done["suspensions"]++
	return repo.ChangeInstallation("suspend")
}

// actionsTally is what the stand-in for GitHub Actions has done.
type actionsTally struct{ Ended, EventsLost, Reruns, DeafToCancel int }

// startActions plays GitHub Actions: runs end, a tenth fail and are run again, some that are to be
// stopped ignore a plain cancel, and a fifth of the events of an end are lost. The plans go on meanwhile.
func (c *chaos) startActions() (_ *actionsTally, stop func()) {
	ctx, cancel := context.WithCancel(c.Context())
	tally, random := &actionsTally{}, rand.New(rand.NewPCG(*chaosSeed, 1))
	reported, seen := map[int64]int{}, map[int64]bool{} // the attempt whose end has been told, by run
	play := func(repo *chaosRepo, run githubtest.Run) (hooks []githubtest.Hook) {
		c.mu.Lock()
		defer c.mu.Unlock()
		issue := issueOfRun(run)
		isNew := !seen[run.ID]
		switch seen[run.ID] = true; {
		case isNew && repo.doomed[issue] && random.IntN(3) == 0:
			repo.IgnoreCancels(run.ID)
			tally.DeafToCancel++
			return nil
		case reported[run.ID] == run.Attempt && run.Conclusion == "failure":
			tally.Reruns++
			return []githubtest.Hook{repo.Rerun(run.ID)}
		case isNew, reported[run.ID] == run.Attempt, repo.doomed[issue] && run.Conclusion == "":
			return nil
		case !repo.doomed[issue] && run.Attempt == 1 && random.IntN(10) == 0:
			repo.CompleteRun(run.ID, "failure")
		}
		hook := repo.FinishRun(run.ID)
		reported[run.ID] = run.Attempt
		if tally.Ended++; random.IntN(5) == 0 {
			tally.EventsLost++
			return nil
		}
		return []githubtest.Hook{hook}
	}
	var playing sync.WaitGroup
	playing.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(500 * time.Millisecond) {
			var hooks []githubtest.Hook
			for _, repo := range c.repos {
				for _, run := range repo.Runs() {
					hooks = append(hooks, play(repo, run)...)
				}
			}
			c.send(hooks).Wait()
		}
	})
	playing.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(300 * time.Millisecond) {
			var hooks []githubtest.Hook
			c.mu.Lock()
			for _, plan := range c.plans {
				hooks = append(hooks, plan.turn()...)
			}
			c.mu.Unlock()
			c.send(hooks).Wait()
		}
	})
	return tally, func() { cancel(); playing.Wait() }
}

// send delivers each hook until some replica acknowledges it, as redelivery would.
func (c *chaos) send(hooks []githubtest.Hook) *sync.WaitGroup {
	const senders = 8
	var sent sync.WaitGroup
	for first := range senders {
		sent.Go(func() {
			for i, turn := first, first; i < len(hooks); i += senders {
				if !servertest.Await(func() bool { turn++; return c.post(hooks[i], turn) }) {
					c.Errorf("%s was never acknowledged", hooks[i].GUID)
					return
				}
				time.Sleep(min(50*time.Millisecond, 20*time.Second/time.Duration(len(hooks)))) // so that the wave is still coming when something breaks
			}
		})
	}
	return &sent
}

func (c *chaos) post(hook githubtest.Hook, turn int) (acknowledged bool) {
	server := c.servers[turn%len(c.servers)].Load()
	resp, err := http.DefaultClient.Do(hook.Request(c.Context(), server.URL+"/webhook", servertest.Secret))
	if err == nil {
		resp.Body.Close()
		acknowledged = resp.StatusCode == http.StatusAccepted
	}
	if !acknowledged {
		c.refused.Add(1)
	}
	return acknowledged
}

// converge waits until all is as it should be, for as long as it keeps getting nearer. GitHub's faults go on meanwhile.
func (c *chaos) converge() {
	server := c.servers[0].Load()
	var problems []string
	planRuns := 0
	for left := math.Inf(1); left > 0; {
		if !servertest.Await(func() bool {
			time.Sleep(time.Duration(*chaosRequests) * time.Millisecond) // looking is costly
			depth, failed := server.Metric("scopefit_queue_depth"), server.Metric("scopefit_failed_deliveries")
			problems = c.problems()
			now := depth + failed + float64(len(problems))
			nearer := min(depth, failed) >= 0 && (now < left || c.planRuns() > planRuns)
			if nearer {
				left = now
				planRuns = c.planRuns()
			}
			return nearer
		}) {
			c.Fatalf("%d problems remain:\n%s\n%s", len(problems), strings.Join(problems[:min(len(problems), 10)], "\n"), c.deliveries("failed", "retrying", "waiting", "queued"))
		}
	}
}

func (c *chaos) deliveries(states ...string) string {
	var lists strings.Builder
	for _, state := range states {
		listed, _ := (&scene{T: c.T, env: c.env}).run("deliveries", "--state", state)
		lists.WriteString(listed)
	}
	return lists.String()
}

// problems lists what is not yet as it should be in the end.
func (c *chaos) problems() (found []string) {
	found = c.planProblems()
	for _, decoy := range c.decoys {
		if len(decoy.Runs()) > 0 || slices.ContainsFunc(decoy.Issues(), func(i githubtest.Issue) bool { return len(i.Comments) > 0 }) {
			found = append(found, decoy.Slim().FullName()+" got the work of the repository that had its name")
		}
	}
	for _, repo := range c.repos {
		name := repo.Slim().FullName()
		runs, ids, promised := map[string][]githubtest.Run{}, map[string]bool{}, map[string]float64{}
		for _, run := range repo.Runs() {
			if ids[run.Inputs["request_id"]] {
				found = append(found, fmt.Sprintf("%s: %s ran twice", name, run.Title))
			}
			ids[run.Inputs["request_id"]] = true
			runs[run.Inputs["issue"]] = append(runs[run.Inputs["issue"]], run)
			// There is no ledger, so every run counts at its budget.
			budget, err := strconv.ParseFloat(run.Inputs["max_budget_usd"], 64)
			day := run.CreatedAt.Format(time.DateOnly)
			if promised[day] += budget; err != nil || repo.dailyBudget > 0 && promised[day] > repo.dailyBudget {
				found = append(found, fmt.Sprintf("%s: %s got $%s, which makes $%v that day", name, run.Title, run.Inputs["max_budget_usd"], promised[day]))
			}
		}
		for number := range repo.asks {
			issue := repo.Issue(number)
			if problem := repo.judge(issue, runs[strconv.Itoa(number)]); problem != "" {
				found = append(found, fmt.Sprintf("%s#%d: %s\n%s", name, number, problem, statusComments(issue)))
			}
		}
	}
	return found
}

func (c *chaos) planProblems() (found []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, plan := range c.plans {
		if violation := plan.violation(); violation != "" {
			c.Fatalf("%s: %s\n%s", plan.Slim().FullName(), violation, plan.status())
		}
		if problem := plan.problem(); problem != "" {
			found = append(found, fmt.Sprintf("%s: %s\n%s", plan.Slim().FullName(), problem, plan.status()))
		}
	}
	return found
}

// judge holds an issue's comments against its runs.
func (r *chaosRepo) judge(issue githubtest.Issue, runs []githubtest.Run) (problem string) {
	if marker := repeatedMarker(issue); marker != "" {
		return "two comments begin with " + marker
	}
	status := strings.Join(statusComments(issue), "")
	word, conclusion, unstarted := "done", "success", 0
	if r.doomed[issue.Number] {
		word, conclusion, unstarted = "stopped by alice", "cancelled", strings.Count(status, "| stopped by alice")
	} else if r.dailyBudget > 0 {
		unstarted = strings.Count(status, "| held")
	}
	for _, run := range runs {
		row := regexp.MustCompile(fmt.Sprintf(`\[%s\]\(\S+/runs/%d\) \|`, word, run.ID))
		if run.Conclusion != conclusion || !row.MatchString(status) {
			return fmt.Sprintf("attempt %d of run %d is %s %s", run.Attempt, run.ID, run.Status, run.Conclusion)
		}
	}
	if want := r.asks[issue.Number]; len(runs)+unstarted != want || strings.Count(status, "| implement |") != want {
		return fmt.Sprintf("%d runs and %d reasons for %d requests", len(runs), unstarted, want)
	}
	return ""
}

// repeatedMarker returns a first line that two of our comments share, if any.
func repeatedMarker(issue githubtest.Issue) string {
	markers := map[string]bool{}
	for _, comment := range issue.CommentsBy(githubtest.AppLogin) {
		marker, _, _ := strings.Cut(comment.Body, "\n")
		if markers[marker] {
			return marker
		}
		markers[marker] = true
	}
	return ""
}

// planRuns counts the runs of all sub-issues.
func (c *chaos) planRuns() (count int) {
	for _, plan := range c.plans {
		count += len(plan.Runs())
	}
	return count
}

func (c *chaos) faults() string {
	var broken, limited, lost int
	calls := c.gh.Calls()
	for _, call := range calls {
		switch {
		case call.Status >= http.StatusInternalServerError:
			broken++
			if call.Changed && call.Operation == dispatch {
				lost++
			}
		case call.Status == http.StatusForbidden, call.Status == http.StatusTooManyRequests:
			limited++
		}
	}
	return fmt.Sprintf("of %d calls to GitHub, %d broke and %d were rate limited; %d dispatches worked but lost their reply", len(calls), broken, limited, lost)
}
