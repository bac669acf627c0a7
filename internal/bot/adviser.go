package bot

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/scopefit/scopefit/internal/anthropic"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// After failuresBeforePause failures in a row nothing is asked for a while, so
// that an outage does not cost every issue the whole time limit.
const (
	failuresBeforePause = 3
	pauseAfterFailures  = time.Minute
)

// An Adviser asks a model how big issues are, and counts what that costs.
// A nil Adviser asks nothing. It is safe for concurrent use.
type Adviser struct {
	// DailyLimit is the most questions in one day (UTC), or 0 for no limit.
	DailyLimit int
	// Cache, if set, keeps the answers of [Adviser.Opinion].
	Cache OpinionCache

	client *anthropic.Client

	mu          sync.Mutex
	spent       Spending
	day         string
	askedToday  int
	failures    int // in a row
	lastFailure time.Time
}

// An OpinionCache keeps opinions by their [sizing.Version], which is fit for a file's name.
type OpinionCache interface {
	Get(version string) (_ sizing.Opinion, found bool)
	Put(version string, opinion sizing.Opinion)
}

// Spending is what an [Adviser] has used.
type Spending struct {
	Questions, Tokens int
	USD               float64 // 0 if record.prices lacks the model
}

func (s Spending) String() string {
	used := text.Count(s.Questions, "question") + " to the model, " + text.Count(s.Tokens, "token")
	if s.USD == 0 {
		return used
	}
	return fmt.Sprintf("%s, about $%.4f", used, s.USD)
}

// AdviserFromEnv returns an adviser for the model that SCOPEFIT_SIZE_MODEL names, or nil.
func AdviserFromEnv(getenv func(string) string) (*Adviser, error) {
	client, err := anthropic.New(getenv, "SCOPEFIT_SIZE")
	if client == nil {
		return nil, err
	}
	return &Adviser{client: client}, nil
}

// Wants reports whether there is a model, and its opinion could change the request's size.
func (a *Adviser) Wants(req sizing.Request, cfg config.Config) bool {
	return a != nil && sizing.WantsOpinion(req, cfg)
}

// Opinion asks about the request's issue, if the answer could matter. A failure is part of the opinion.
func (a *Adviser) Opinion(ctx context.Context, req sizing.Request, cfg config.Config) sizing.Opinion {
	if !a.Wants(req, cfg) {
		return sizing.Opinion{}
	}
	question := sizing.Question(req)
	if opinion, found := a.cached(question); found {
		return opinion
	}
	opinion := a.ask(ctx, question, cfg)
	if a.Cache != nil && opinion.Failure == "" {
		a.Cache.Put(a.version(question), opinion)
	}
	return opinion
}

func (a *Adviser) version(question string) string { return sizing.Version(a.client.Model(), question) }

func (a *Adviser) cached(question string) (_ sizing.Opinion, found bool) {
	if a.Cache == nil {
		return sizing.Opinion{}, false
	}
	return a.Cache.Get(a.version(question))
}

// WouldAsk reports whether [Adviser.Opinion] would put a question to the model.
func (a *Adviser) WouldAsk(req sizing.Request, cfg config.Config) bool {
	if !a.Wants(req, cfg) {
		return false
	}
	_, found := a.cached(sizing.Question(req))
	return !found
}

// Price estimates, on the high side, the dollars that [Adviser.Opinion] would spend.
// It is 0 if nothing would be asked, or if record.prices lacks the model.
func (a *Adviser) Price(req sizing.Request, cfg config.Config) float64 {
	if !a.WouldAsk(req, cfg) {
		return 0
	}
	question := sizing.Question(req)
	const bytesPerToken = 3
	return a.cost(len(sizing.Instructions+question)/bytesPerToken, sizing.MaxAnswerTokens, cfg)
}

// Spent is what has been used so far.
func (a *Adviser) Spent() Spending {
	if a == nil {
		return Spending{}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.spent
}

func (a *Adviser) ask(ctx context.Context, question string, cfg config.Config) sizing.Opinion {
	if why := a.reserve(time.Now()); why != "" {
		return sizing.Opinion{Model: a.client.Model(), Failure: why}
	}
	reply, usage, err := a.client.Ask(ctx, sizing.Instructions, question, sizing.MaxAnswerTokens)
	tokens := usage.InputTokens + usage.OutputTokens
	cost := a.cost(usage.InputTokens, usage.OutputTokens, cfg)
	// A refusal uses tokens. It is about one issue, and must not silence the model for others.
	a.record(tokens, cost, err != nil && tokens == 0)

	var opinion sizing.Opinion
	if err == nil {
		opinion, err = sizing.ReadAnswer(reply)
	}
	if err != nil {
		opinion.Failure = anthropic.Explain(err)
	}
	opinion.Model = a.client.Model()
	opinion.CostUSD = cost
	return opinion
}

// reserve counts one question, or says why there may be none.
func (a *Adviser) reserve(now time.Time) (refusal string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if today := now.UTC().Format(time.DateOnly); today != a.day {
		a.day = today
		a.askedToday = 0
	}
	switch {
	case a.failures >= failuresBeforePause && now.Sub(a.lastFailure) < pauseAfterFailures:
		return fmt.Sprintf("it has just failed %d times in a row", a.failures)
	case a.DailyLimit > 0 && a.askedToday >= a.DailyLimit:
		return "the limit of " + text.Count(a.DailyLimit, "question") + " a day is reached"
	}
	a.askedToday++
	a.spent.Questions++
	return ""
}

func (a *Adviser) record(tokens int, usd float64, failed bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.spent.Tokens += tokens
	a.spent.USD += usd
	if failed {
		a.failures++
		a.lastFailure = time.Now()
	} else {
		a.failures = 0
	}
}

func (a *Adviser) cost(inputTokens, outputTokens int, cfg config.Config) float64 {
	price, _ := cfg.Record.Prices.Of(a.client.Model())
	return (float64(inputTokens)*price.Input + float64(outputTokens)*price.Output) / 1e6
}
