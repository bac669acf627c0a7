//go:build integration

package server_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/pgtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
)

var (
	chaosRequests = flag.Int("chaos.requests", 200, "requests in a chaos test; the long form has 2000")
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
	asks    map[*githubtest.Repo]map[int]int // how many requests each issue has
	refused atomic.Int64
}

func newChaos(t *testing.T, database string, replicas int) *chaos {
	c := &chaos{
		T: t, random: rand.New(rand.NewPCG(*chaosSeed, 0)),
		gh:      githubtest.New(t, githubtest.Options{Seed: *chaosSeed, RunDelay: time.Second}),
		servers: make([]atomic.Pointer[servertest.Process], replicas),
		asks:    map[*githubtest.Repo]map[int]int{},
	}
	c.env = append(servertest.Env(c.gh, database), "SCOPEFIT_DISPATCH_WAIT=4s")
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

// run sends the deliveries in waves, and breaks something during each.
func (c *chaos) run(cluster *pgtest.Cluster) {
	deliveries := c.script()
	waves, crashes := max(6, *chaosRequests/50), 0
	for wave := range waves {
		sent := c.send(deliveries[wave*len(deliveries)/waves : (wave+1)*len(deliveries)/waves])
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
	c.drain()
	c.verify()
	c.Logf("seed %d: %d requests in %d deliveries (%d more were refused), %d kills, %d database crashes; %s",
		*chaosSeed, *chaosRequests, len(deliveries), c.refused.Load(), waves-crashes, crashes, c.faults())
}

// script has people ask in every way, and returns each hook up to three times, out of order.
func (c *chaos) script() (deliveries []githubtest.Hook) {
	var repos []*githubtest.Repo
	for i := range 20 {
		repo := newRepo(c.gh, fmt.Sprintf("owner%d/repo%d", i%10, i))
		repo.SetFile(".github/scopefit.yml", "limits:\n  runs_per_issue: 0\n  runs_per_repo: 0\n")
		repos, c.asks[repo] = append(repos, repo), map[int]int{}
	}
	for range *chaosRequests {
		repo := repos[c.random.IntN(len(repos))]
		hooks := c.ask(repo)
		c.asks[repo][hooks[0].Number]++
		for _, hook := range hooks {
			for range 1 + c.random.IntN(3) {
				deliveries = append(deliveries, hook)
				if c.random.IntN(2) == 0 {
					hook.GUID += "-replayed"
				}
			}
		}
	}
	// Repeats mostly stay close, so that they race, and now and then come much later.
	for i := range deliveries {
		reach := min(len(deliveries)-i, []int{8, 8, 8, 500}[c.random.IntN(4)])
		j := i + c.random.IntN(reach)
		deliveries[i], deliveries[j] = deliveries[j], deliveries[i]
	}
	return deliveries
}

// ask makes one request, and returns the hooks that GitHub sends for it.
func (c *chaos) ask(repo *githubtest.Repo) []githubtest.Hook {
	switch kind, issues := c.random.IntN(5), len(c.asks[repo]); {
	case kind == 0 && issues > 0:
		return []githubtest.Hook{repo.Comment(issues, "alice", "@claude add a test for it too")}
	case kind == 1:
		opened := repo.OpenIssue("alice", "Epic: rewrite the whole platform", epic, "claude")
		return []githubtest.Hook{opened, repo.Label(opened.Number, "alice", "claude")}
	case kind == 2:
		opened := repo.OpenIssue("stranger", "Crash on save", "It crashes.")
		return []githubtest.Hook{opened, repo.Comment(opened.Number, "alice", "/scopefit run")}
	}
	return []githubtest.Hook{ask(repo)}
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
				time.Sleep(50 * time.Millisecond) // so that the wave is still coming when something breaks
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

// drain waits for as long as the queue keeps shrinking. GitHub's faults go on meanwhile.
func (c *chaos) drain() {
	server := c.servers[0].Load()
	for depth := float64(1 << 30); depth > 0; {
		if !servertest.Await(func() bool {
			now := server.Metric("scopefit_queue_depth")
			shrank := now >= 0 && now < depth
			if shrank {
				depth = now
			}
			return shrank
		}) {
			c.Fatalf("the queue is stuck at %v:\n%s", depth, c.deliveries("retrying", "waiting", "queued"))
		}
	}
	if server.Metric("scopefit_failed_deliveries") > 0 {
		c.Errorf("work was given up:\n%s", c.deliveries("failed"))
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

func (c *chaos) verify() {
	for repo, asks := range c.asks {
		runs, ids := map[string][]githubtest.Run{}, map[string]bool{}
		for _, run := range repo.Runs() {
			if ids[run.Inputs["request_id"]] {
				c.Errorf("%s: %s ran twice", repo.Slim().FullName(), run.Title)
			}
			ids[run.Inputs["request_id"]] = true
			runs[run.Inputs["issue"]] = append(runs[run.Inputs["issue"]], run)
		}
		for number, want := range asks {
			issue, started := repo.Issue(number), runs[strconv.Itoa(number)]
			status := statusComments(issue)
			if len(started) != want || len(status) != 1 || len(issue.Comments) != len(issue.CommentsBy("alice"))+1 {
				c.Errorf("%s#%d: %d runs for %d requests; comments: %+v", repo.Slim().FullName(), number, len(started), want, issue.Comments)
				continue
			}
			for _, run := range started {
				if !strings.Contains(status[0], fmt.Sprint("/runs/", run.ID)) {
					c.Errorf("%s#%d: the status comment lacks run %d:\n%s", repo.Slim().FullName(), number, run.ID, status[0])
				}
			}
		}
	}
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
