package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
)

// A Strategy is one way of making context fit a prompt.
type Strategy string

// The strategies, in their default order.
const (
	PassThrough Strategy = "passthrough"
	Prune       Strategy = "prune"
	Retrieve    Strategy = "retrieve"
	Summarise   Strategy = "summarise"
	Cut         Strategy = "cut"
)

// Pack says how a thread is packed into a prompt.
type Pack struct {
	MaxTokens  int        `yaml:"max_tokens" min:"2000" doc:"The most tokens in the prompt of a dispatched run. GitHub's limit of 65,535 characters applies too."`
	Strategies []Strategy `yaml:"strategies" enum:"passthrough,prune,retrieve,summarise,cut" doc:"The ways to shorten a prompt, tried in this order. Whatever still does not fit is cut, even if cut is not listed."`
	Modes      PackModes  `yaml:"modes" doc:"Strategies for one mode, in place of pack.strategies."`
	Snippets   int        `yaml:"snippets" min:"0" max:"200" doc:"The most snippets of code that are added from a checkout."`
	Paths      int        `yaml:"paths" min:"0" max:"200" doc:"With no checkout, the prompt lists up to this many files that seem relevant."`
}

// PackModes holds the strategies of the modes that have their own.
type PackModes struct {
	Ask       []Strategy `yaml:"ask" enum:"passthrough,prune,retrieve,summarise,cut" doc:"For questions."`
	Review    []Strategy `yaml:"review" enum:"passthrough,prune,retrieve,summarise,cut" doc:"For reviews."`
	Plan      []Strategy `yaml:"plan" enum:"passthrough,prune,retrieve,summarise,cut" doc:"For plans."`
	Implement []Strategy `yaml:"implement" enum:"passthrough,prune,retrieve,summarise,cut" doc:"For changes to the code."`
}

func defaultPack() Pack {
	return Pack{
		MaxTokens:  24_000,
		Strategies: []Strategy{PassThrough, Prune, Retrieve, Summarise, Cut},
		Snippets:   12,
		Paths:      15,
	}
}

// StrategiesFor returns the strategies of a mode.
func (p Pack) StrategiesFor(mode agent.Mode) []Strategy {
	own := map[agent.Mode][]Strategy{
		agent.Ask: p.Modes.Ask, agent.Review: p.Modes.Review, agent.Plan: p.Modes.Plan, agent.Implement: p.Modes.Implement,
	}[mode]
	if len(own) > 0 {
		return own
	}
	return p.Strategies
}

func (p Pack) validate() error {
	if err := checkOrder(p.Strategies); err != nil {
		return keyError{"strategies", err}
	}
	for _, mode := range agent.Modes() {
		if err := checkOrder(p.StrategiesFor(mode)); err != nil {
			return keyError{"modes", fmt.Errorf("%s: %w", mode, err)}
		}
	}
	return nil
}

// ParseStrategies reads a list of strategies in any letter case and the common spellings.
func ParseStrategies(names []string) ([]Strategy, error) {
	spelling := strings.NewReplacer("-", "", "_", "", " ", "", "summarize", string(Summarise), "truncate", string(Cut))
	strategies := make([]Strategy, len(names))
	for i, name := range names {
		strategies[i] = Strategy(spelling.Replace(strings.ToLower(name)))
		if !slices.Contains(defaultPack().Strategies, strategies[i]) {
			return nil, fmt.Errorf("unknown strategy %q; use passthrough, prune, retrieve, summarise or cut", text.Truncate(name, 40))
		}
	}
	return strategies, checkOrder(strategies)
}

func checkOrder(strategies []Strategy) error {
	for i, strategy := range strategies {
		if slices.Contains(strategies[:i], strategy) {
			return fmt.Errorf("%s is listed twice; keep one", strategy)
		}
		if strategy == Cut && i < len(strategies)-1 {
			return errors.New("cut leaves nothing for a later strategy to do; put it last")
		}
	}
	return nil
}
