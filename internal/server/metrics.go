package server

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/store"
)

// metrics count what this process did. No label takes its values from a sender.
type metrics struct {
	registry *prometheus.Registry

	deliveries, work, calls, runs *prometheus.CounterVec
	capHits, tokens, cost         *prometheus.CounterVec
	redeliveries                  prometheus.Counter
	ack, toDispatch, callTime     prometheus.Histogram
	allocated, used               *prometheus.HistogramVec
	quota                         *prometheus.GaugeVec
}

func newMetrics(adviser *bot.Adviser) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	seconds := func(name, help string, buckets ...float64) prometheus.Histogram {
		return with.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
	}
	turns := func(name, help string) *prometheus.HistogramVec {
		buckets := []float64{5, 10, 15, 25, 40, 60, 90, 120, 150, 200}
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, []string{"mode"})
	}
	m := &metrics{
		registry:   registry,
		deliveries: counter("scopefit_deliveries_total", "Webhooks received, by how they were answered.", "outcome"),
		ack: seconds("scopefit_ack_seconds", "Time to answer a webhook.",
			.001, .0025, .005, .01, .025, .05, .1, .25, 1, 2.5, 10),
		redeliveries: counter("scopefit_redeliveries_total", "Missed deliveries that GitHub was asked to repeat.").WithLabelValues(),
		work:         counter("scopefit_work_total", "Turns of a worker on a stored event, by the state they left it in.", "state"),
		toDispatch: seconds("scopefit_event_to_dispatch_seconds", "Time from receiving an event to having started its run.",
			.05, .1, .15, .25, .5, 1, 2.5, 5, 15, 60, 300, 3600),
		calls:    counter("scopefit_github_calls_total", "Calls to GitHub. Status 0 means that no reply came.", "method", "status"),
		callTime: seconds("scopefit_github_call_seconds", "Time that GitHub took to reply.", .05, .1, .25, .5, 1, 2.5, 10, 30),
		quota: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "scopefit_github_quota_remaining",
			Help: "Calls left in the hourly quota at the last reply. Installation 0 is the token, or the App itself.",
		}, []string{"installation"}),
		allocated: turns("scopefit_turns_allocated", "The caps of dispatched runs."),
		used:      turns("scopefit_turns_used", "The turns that finished runs took, by the ledger."),
		runs:      counter("scopefit_runs_finished_total", "Finished runs, by the ledger's outcome.", "mode", "outcome"),
		capHits:   counter("scopefit_cap_hits_total", "Runs that reached their first cap, whether or not it was extended.", "mode"),
		tokens:    counter("scopefit_tokens_total", "Tokens that finished runs used, by the ledger.", "mode"),
		cost:      counter("scopefit_cost_usd_total", "Estimated dollars that finished runs cost, by the ledger.", "mode"),
	}
	with.NewCounterFunc(prometheus.CounterOpts{Name: "scopefit_size_questions_total", Help: "Questions to the model that sizes issues."},
		func() float64 { return float64(adviser.Spent().Questions) })
	with.NewCounterFunc(prometheus.CounterOpts{Name: "scopefit_size_cost_usd_total", Help: "Estimated dollars that those questions cost."},
		func() float64 { return adviser.Spent().USD })
	m.startAtZero()
	return m
}

// startAtZero creates the series that alerts watch, because a rate misses the step from nothing to one.
func (m *metrics) startAtZero() {
	for _, outcome := range []ackKind{queued, ruledOut, badSignature, malformed, tooLarge, overloaded, storeFailed} {
		m.deliveries.WithLabelValues(string(outcome))
	}
	for _, state := range []store.State{store.Done, store.Skipped, store.Waiting, store.Retrying, store.Failed} {
		m.work.WithLabelValues(string(state))
	}
	for _, mode := range agent.Modes() {
		m.allocated.WithLabelValues(string(mode))
		m.used.WithLabelValues(string(mode))
		for _, counter := range []*prometheus.CounterVec{m.capHits, m.tokens, m.cost} {
			counter.WithLabelValues(string(mode))
		}
	}
}

func (m *metrics) handler(s *store.Store, log *slog.Logger) http.Handler {
	m.registry.MustRegister(backlog(s))
	// A database that is down must not take the other metrics with it.
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	})
}

func (m *metrics) observeCall(call github.Call) {
	m.calls.WithLabelValues(call.Method, strconv.Itoa(call.Status)).Inc()
	m.callTime.Observe(call.Duration.Seconds())
	if call.Remaining >= 0 {
		m.quota.WithLabelValues(strconv.FormatInt(call.Installation, 10)).Set(float64(call.Remaining))
	}
}

func (m *metrics) observeWork(d store.Delivery, outcome bot.Outcome, result store.Result) {
	m.work.WithLabelValues(string(result.State)).Inc()
	for range outcome.Started {
		m.toDispatch.Observe(time.Since(d.ReceivedAt).Seconds())
	}
	m.observeRuns(outcome)
}

func (m *metrics) observeRuns(outcome bot.Outcome) {
	for _, r := range outcome.Started {
		m.allocated.WithLabelValues(string(r.Mode)).Observe(float64(r.MaxTurns))
	}
	for _, r := range outcome.Finished {
		m.observeRun(r)
	}
}

func (m *metrics) observeRun(r request.Request) {
	mode, result := string(r.Mode), r.Result
	if result == nil {
		m.runs.WithLabelValues(mode, "unknown").Inc()
		return
	}
	m.runs.WithLabelValues(mode, string(result.Outcome)).Inc()
	m.used.WithLabelValues(mode).Observe(float64(result.Turns))
	m.tokens.WithLabelValues(mode).Add(float64(result.Tokens))
	if result.CostUSD != nil {
		m.cost.WithLabelValues(mode).Add(*result.CostUSD)
	}
	if result.Outcome == agent.MaxTurns || result.Turns > r.MaxTurns {
		m.capHits.WithLabelValues(mode).Inc()
	}
}

// backlog reads the state of the queue at each scrape. It is the same on every replica.
func backlog(s *store.Store) prometheus.CollectorFunc {
	return func(gauges chan<- prometheus.Metric) {
		ctx, cancel := context.WithTimeout(context.Background(), readyTimeout)
		defer cancel()
		now, err := s.Backlog(ctx)
		gauge := func(name, help string, value float64) {
			desc := prometheus.NewDesc(name, help, nil, nil)
			if err != nil {
				gauges <- prometheus.NewInvalidMetric(desc, err)
				return
			}
			gauges <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value)
		}
		var age time.Duration
		if !now.Oldest.IsZero() {
			age = time.Since(now.Oldest)
		}
		gauge("scopefit_queue_depth", "Deliveries that are not finished.", float64(now.Unfinished))
		gauge("scopefit_queue_age_seconds", "Age of the oldest delivery that is not finished.", age.Seconds())
		gauge("scopefit_failed_deliveries", "Deliveries that were given up and wait for a person.", float64(now.Failed))
	}
}
