package server_test

import (
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

// BenchmarkStopBehindABacklog measures from sending a stop until GitHub has the cancel, while over
// 1,000 events wait, a tenth of them on the same issue, and the pacer has no write left.
func BenchmarkStopBehindABacklog(b *testing.B) {
	var total, worst time.Duration
	var depths float64
	for b.Loop() {
		took, depth := stopBehindABacklog(b)
		total, worst, depths = total+took, max(worst, took), depths+depth
	}
	b.ReportMetric(float64(total)/float64(b.N), "ns/op")
	b.ReportMetric(worst.Seconds(), "worst-s")
	b.ReportMetric(depths/float64(b.N), "backlog")
}

func stopBehindABacklog(b *testing.B) (took time.Duration, depth float64) {
	const backlog, latency = 1000, 100 * time.Millisecond
	gh := githubtest.Start(githubtest.Options{Unchecked: true})
	defer gh.Close()
	repo := newRepo(gh, "acme/app")
	env := append(servertest.Env(gh, filepath.Join(b.TempDir(), "scopefit.db")), "SCOPEFIT_WRITES_PER_MINUTE=1")
	server, err := servertest.Start(b.TempDir(), env, testbin.Scopefit(b), "serve")
	if err != nil {
		b.Fatal(err)
	}
	defer server.Kill()
	gh.SetWebhook(server.URL+"/webhook", servertest.Secret)
	deliver := func(hook githubtest.Hook) {
		if status := gh.Deliver(hook); status != http.StatusAccepted {
			b.Fatalf("a webhook got %d", status)
		}
	}

	deliver(ask(repo)) // its dispatch is the minute's one write
	if !servertest.Await(func() bool { return len(repo.Runs()) == 1 }) {
		b.Fatal(server.Log())
	}
	cancelled := make(chan time.Time, 100)
	gh.OnCall(func(call githubtest.Call) {
		if call.Operation == cancelRun {
			cancelled <- time.Now()
		}
		time.Sleep(latency)
	})
	for ; depth < backlog; depth = server.Metric("scopefit_queue_depth") {
		for range 10 {
			deliver(repo.Comment(1, "stranger", "@claude me too"))
			for range 9 {
				deliver(repo.OpenIssue("stranger", "Epic: rewrite the whole platform", epic))
			}
		}
	}
	began := time.Now()
	deliver(repo.Comment(1, "alice", "/scopefit stop"))
	select {
	case at := <-cancelled:
		return at.Sub(began), depth
	case <-time.After(servertest.Patience):
		b.Fatal("the run was never cancelled")
		return 0, 0
	}
}
