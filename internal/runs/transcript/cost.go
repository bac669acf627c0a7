package transcript

import (
	"maps"
	"math"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// A bill is tokens by model, and what they cost.
type bill struct {
	tokens    map[string]runs.Tokens
	dollars   *float64 // nil if unknown
	estimated bool
}

func (b *bill) add(model string, t runs.Tokens) {
	const most = 1e11 // keeps a damaged count from spoiling the entry
	clamp := func(n int64) int64 { return min(max(n, 0), most) }
	model = modelName(model)
	if _, known := b.tokens[model]; t == (runs.Tokens{}) || !known && len(b.tokens) >= runs.MaxNames {
		return
	}
	if b.tokens == nil {
		b.tokens = map[string]runs.Tokens{}
	}
	t = b.tokens[model].Plus(t)
	b.tokens[model] = runs.Tokens{
		Input: clamp(t.Input), Output: clamp(t.Output), CacheRead: clamp(t.CacheRead), CacheWrite: clamp(t.CacheWrite),
	}
}

// plus adds another attempt's bill. The cost is known only if both are.
func (b bill) plus(other bill) bill {
	sum := bill{tokens: maps.Clone(b.tokens), estimated: b.estimated || other.estimated}
	for model, tokens := range other.tokens {
		sum.add(model, tokens)
	}
	if b.dollars != nil && other.dollars != nil {
		sum.dollars = new(*b.dollars + *other.dollars)
	}
	return sum
}

// priced fills in an unknown cost from the price table, if it has every model.
func (b bill) priced(prices config.Prices, hourWrites map[string]runs.Tokens) bill {
	if b.dollars != nil || len(b.tokens) == 0 {
		return b
	}
	dollars := 0.0
	for model, t := range b.tokens {
		price, known := prices.Of(model)
		if !known {
			return b
		}
		dollars += costOf(t, hourWrites[model].CacheWrite, price)
	}
	b.dollars, b.estimated = &dollars, true
	return b
}

// modelName drops the mark of a larger context window, as in claude-opus-5[1m].
func modelName(model string) string {
	name, _, _ := strings.Cut(model, "[")
	return text.Truncate(name, maxName)
}

// spending is what an attempt says it spent, in the several ways it says so.
type spending struct {
	replies    bill        // added up from the replies: a floor, as their output counts are not final
	reported   bill        // by the closing result; it may include earlier attempts
	own        bill        // of this attempt alone, where Claude Code tells it apart
	mainLoop   runs.Tokens // of this attempt alone, without subagents
	byModel    float64     // the reported cost, added up from its models
	hourWrites bill        // the cache writes of the replies that are kept for an hour
	replied    bool
	closed     bool // no reply came after the result
}

// addReply counts what a reply's usage has gained since its last block, and
// returns the usage now counted.
func (s *spending) addReply(model string, counted, now usage) usage {
	now = usage{
		max(now.Input, counted.Input), max(now.Output, counted.Output),
		max(now.CacheRead, counted.CacheRead), max(now.CacheWrite, counted.CacheWrite),
	}
	s.replies.add(model, runs.Tokens{
		Input: now.Input - counted.Input, Output: now.Output - counted.Output,
		CacheRead: now.CacheRead - counted.CacheRead, CacheWrite: now.CacheWrite - counted.CacheWrite,
	})
	s.replied, s.closed = true, false
	return now
}

func (s *spending) addResult(r result, model string) {
	s.closed, s.mainLoop = true, s.mainLoop.Plus(runs.Tokens(r.Usage))
	s.reported, s.byModel = billOf(r.ModelUsage)
	if len(s.reported.tokens) == 0 {
		s.reported.add(model, runs.Tokens(r.Usage))
	}
	if len(s.reported.tokens) == 0 {
		s.reported.tokens = s.replies.tokens
	}
	// After a crash the cost is 0 although tokens were used.
	if cost := r.TotalCostUSD; cost != nil && (*cost > 0 || *cost == 0 && !s.replied && len(s.reported.tokens) == 0) {
		s.reported.dollars = cost
	} else if s.byModel > 0 {
		s.reported.dollars = new(s.byModel)
	}
	if r.SinceLast != nil {
		since, dollars := billOf(r.SinceLast)
		since.dollars = &dollars
		if s.own.dollars != nil {
			since = s.own.plus(since)
		}
		s.own = since
	}
}

func billOf(byModel map[string]modelUsage) (b bill, dollars float64) {
	for model, u := range byModel {
		b.add(model, u.tokens())
		dollars += u.CostUSD
	}
	return b, dollars
}

// total is the bill of a run: this attempt's and, if there was one, that of the
// attempts before it.
//
// Claude Code 2.1.240 starts a resumed session's cost again, and 2.1.358 carries
// it over. The figures tell which happened, whatever the version.
func (s spending) total(earlier *bill, resumed bool, prices config.Prices) bill {
	attempt := s.reported
	if !s.closed {
		attempt = s.replies
	}
	attempt = attempt.priced(prices, s.hourWrites.tokens)
	carried := s.closed && s.own.dollars != nil && runs.SumTokens(s.own.tokens).Total() < runs.SumTokens(s.reported.tokens).Total()
	switch {
	case earlier == nil && carried && !resumed:
		return s.own // the session's earlier work belongs to another run
	case earlier == nil:
		return attempt
	case s.closed && resumed && s.includes(*earlier):
		return attempt
	case carried:
		return earlier.plus(s.own)
	}
	return earlier.plus(attempt)
}

// includes reports whether the reported figures already hold an earlier bill.
func (s spending) includes(earlier bill) bool {
	if s.reported.dollars != nil && earlier.dollars != nil {
		total, before := *s.reported.dollars, *earlier.dollars
		holds := func(own float64) bool { return math.Abs(total-own-before) <= before/100 }
		if total < before*0.99 {
			return false
		}
		if s.own.dollars != nil && holds(*s.own.dollars) || s.byModel > 0 && holds(s.byModel) {
			return true
		}
	}
	if s.own.dollars != nil {
		return false
	}
	// Beyond the main loop's own tokens lie those of subagents, or those of
	// the earlier attempts. Only the latter cover them in every kind.
	all, own, before := runs.SumTokens(s.reported.tokens), s.mainLoop, runs.SumTokens(earlier.tokens)
	return before.Total() > 0 && all.Input-own.Input >= before.Input && all.Output-own.Output >= before.Output &&
		all.CacheRead-own.CacheRead >= before.CacheRead && all.CacheWrite-own.CacheWrite >= before.CacheWrite &&
		all.Total()-runs.SumTokens(s.replies.tokens).Total() >= before.Total()
}
