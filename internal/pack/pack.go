// Package pack builds one prompt, within a limit, from a task and the material around it.
//
// The task is kept whole and comes last. Everything else is other people's text: it is
// cleaned, attributed and fenced, and the configured strategies decide what stays when
// there is too much. Without a [Summariser], the same input gives the same prompt.
package pack

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/tokens"
)

// ErrTaskTooLarge reports a task that is over the limit by itself.
var ErrTaskTooLarge = errors.New("the task alone exceeds the limit")

// A Kind says how an item is treated.
type Kind int

// The kinds of item.
const (
	// Document is Markdown or a log, kept according to its relevance.
	Document Kind = iota
	// Subject is what the task is about, such as the issue. It has first claim on the room.
	Subject
	// Comment is a message in a thread, which pruning may drop as noise.
	Comment
	// Code is a source file, which is never pruned and keeps its HTML comments.
	Code
	// Diff is Code with a Subject's claim.
	Diff
)

func (k Kind) isSource() bool { return k == Code || k == Diff }

// An Item is one piece of material.
type Item struct {
	Name   string
	Index  int // Its place, from 1 and oldest first, among the items of that name; 0 if it is the only one.
	Kind   Kind
	Title  string // Plain text that goes above Text.
	Text   string
	Author string
	Bot    bool
	Own    bool // The requester wrote it, so it keeps its addresses.
	At     time.Time
	Edited time.Time
	Path   string // The file that it is about, if any.
	Line   int
}

// Input is what a prompt is made from.
type Input struct {
	Task string
	// Instructions open the prompt, and MaxTurns is stated just before the task.
	// Both are optional, and give way when the task leaves no room for them.
	Instructions string
	MaxTurns     int
	Items        []Item
	// Trigger, unless zero, leaves out the comments made or edited then or later.
	Trigger time.Time
	// Repo, if it lists any paths, is searched by the retrieve strategy.
	Repo Repo
}

// Limits bound a prompt. Chars counts code points; it and Bytes are optional.
type Limits struct {
	Tokens, Chars, Bytes int
}

// Options say how to pack.
type Options struct {
	Limits
	Factor          float64 // Scales cl100k counts to the model's.
	Strategies      []config.Strategy
	Snippets, Paths int        // The most that retrieval adds.
	Summariser      Summariser // Nil for extractive summaries.
}

// An Action is what became of an item.
type Action string

// The actions.
const (
	Kept       Action = "kept"
	Pruned     Action = "pruned" // Still there, without its noise.
	Retrieved  Action = "retrieved"
	Summarised Action = "summarised"
	Cut        Action = "cut"
	Dropped    Action = "dropped"
)

// A Fate records what became of one item. Its token counts include the item's heading and fence.
type Fate struct {
	Name         string `json:"name"`
	Index        int    `json:"index,omitempty"`
	Action       Action `json:"action"`
	Reason       string `json:"reason,omitempty"`
	TokensBefore int    `json:"tokens_before"`
	Tokens       int    `json:"tokens"`
}

// A Result is a prompt and how it came about.
type Result struct {
	Prompt string `json:"prompt"`
	Tokens int    `json:"tokens"`
	Items  []Fate `json:"items"`
	Usage  Usage  `json:"summary_usage,omitzero"`
}

// A packer is the state of one call of Pack.
type packer struct {
	Input
	Options
	limit   size
	query   *query
	entries []*entry
	// passed is set once the items are known to fit as they are, ranked once they have
	// a relevance, and allotted while their allowances are up to date.
	passed, ranked, allotted bool
	usage                    Usage
}

// Pack returns a prompt that is within the limits and ends with the task, verbatim.
func Pack(ctx context.Context, in Input, opts Options) (Result, error) {
	if strings.TrimSpace(in.Task) == "" {
		return Result{}, errors.New("the task is empty; say what the agent should do")
	}
	p := &packer{Input: in, Options: opts, limit: opts.size(), query: newQuery(in)}
	if err := p.checkTask(); err != nil {
		return Result{}, err
	}
	p.admit()
	for _, strategy := range opts.Strategies {
		switch strategy {
		case config.PassThrough:
			p.passThrough()
		case config.Prune:
			p.prune()
		case config.Retrieve:
			p.retrieve(ctx)
		case config.Summarise:
			p.summarise(ctx)
		case config.Cut: // Always done, below: the limit must hold.
		}
	}
	p.cut()
	prompt := p.prompt()
	return Result{Prompt: prompt, Tokens: tokens.Scaled(prompt, p.Factor), Items: p.fates(), Usage: p.usage}, ctx.Err()
}

func (p *packer) checkTask() error {
	over := func(has, most int, unit string) error {
		return fmt.Errorf("%w: it has %s, and the limit is %s; shorten it, move its detail into the context, or raise the limit",
			ErrTaskTooLarge, text.Count(has, unit), text.Commas(most))
	}
	switch task := measure(p.Task); {
	case task.tokens > p.limit.tokens:
		return over(p.scale(task.tokens), p.Tokens, "token")
	case task.chars > p.limit.chars:
		return over(task.chars, p.Chars, "character")
	case task.bytes > p.limit.bytes:
		return over(task.bytes, p.Bytes, "byte")
	}
	return nil
}

func (p *packer) passThrough() {
	if p.passed = p.fits(); p.passed {
		for _, e := range p.live() {
			e.passed = true
		}
	}
}

func (p *packer) fates() []Fate {
	fates := make([]Fate, len(p.entries))
	for i, e := range p.entries {
		fates[i] = Fate{
			Name: e.Name, Index: e.Index, Action: e.action, Reason: strings.Join(e.reasons, "; "),
			TokensBefore: p.scale(e.tokensBefore), Tokens: p.scale(e.size.tokens),
		}
	}
	return fates
}
