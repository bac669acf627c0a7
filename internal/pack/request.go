package pack

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

const (
	// MaxDispatchChars is GitHub's limit on all the inputs of a dispatch together.
	MaxDispatchChars = 65_535
	// MaxDispatchBytes keeps a prompt within the 128 KiB that Linux allows an environment
	// variable, with room for what the workflow adds to it.
	MaxDispatchBytes = 120 << 10
)

// A Brief is a request as it stood when it was made.
type Brief struct {
	// Ask is the requester's own words. It is empty when a label, an assignment or a bare
	// command asks for the issue itself.
	Ask       string
	Requester string
	Issue     event.Issue
	// Comments is the thread, reviews and inline comments included, in any order.
	Comments []event.Comment
	Trigger  time.Time
	Mode     agent.Mode
	MaxTurns int
	Oversize bool
	// Notes say what the issue's text does not, such as that it is blocked.
	Notes string
	// Breakdown asks for sub-issues in place of the work, for an oversized issue with no structure.
	Breakdown bool
	// Fork says that the pull request's head is not checked out, so Diff stands for it.
	Fork bool
	Diff string
	// Paths is the repository's source files, of which the likeliest are listed. It is optional.
	Paths []string
	// MaxChars and MaxBytes lower MaxDispatchChars and MaxDispatchBytes when they are set.
	MaxChars, MaxBytes int
}

// ForRequest builds the task input of a dispatch. Unlike [Pack], it shortens an ask that
// is over the limit, and says so in the prompt: the person is not there to be told.
func ForRequest(ctx context.Context, b Brief, cfg config.Config, summariser Summariser) (Result, error) {
	opts := NewOptions(cfg, b.Mode)
	opts.Summariser = summariser
	opts.Chars = min(cmp.Or(b.MaxChars, MaxDispatchChars), MaxDispatchChars)
	opts.Bytes = min(cmp.Or(b.MaxBytes, MaxDispatchBytes), MaxDispatchBytes)
	in := Input{
		Instructions: b.instructions(cfg.Slices.Max),
		MaxTurns:     b.MaxTurns,
		Items:        b.items(),
		Trigger:      b.Trigger,
		Repo:         Repo{Paths: b.Paths},
	}
	room := opts.size().minus(measure(in.opening() + in.closing()))
	in.Task = b.task(room, cfg.Trigger.Phrase)
	return Pack(ctx, in, opts)
}

// NewOptions returns the options that the config sets for a mode.
func NewOptions(cfg config.Config, mode agent.Mode) Options {
	return Options{
		Limits:     Limits{Tokens: cfg.Pack.MaxTokens},
		Factor:     cfg.Tokens.Factor,
		Strategies: cfg.Pack.StrategiesFor(mode),
		Snippets:   cfg.Pack.Snippets,
		Paths:      cfg.Pack.Paths,
	}
}

// noun is "issue" or "pull request".
func (b Brief) noun() string {
	if b.Issue.IsPull {
		return "pull request"
	}
	return "issue"
}

func (b Brief) items() []Item {
	body := b.Issue.Body
	if strings.Contains(b.Ask, strings.TrimSpace(body)) {
		body = "" // On a new issue the body is the ask, and once is enough.
	}
	items := []Item{{
		Name: strings.ReplaceAll(b.noun(), " ", "-"), Kind: Subject, Title: strings.TrimSpace(b.Issue.Title), Text: body,
		Author: b.Issue.Author.Login, Own: b.Issue.Author.Is(b.Requester), At: b.Issue.CreatedAt,
	}}
	if b.Diff != "" {
		items = append(items, Item{Name: "diff", Kind: Diff, Text: b.Diff})
	}
	thread := slices.DeleteFunc(slices.Clone(b.Comments), func(c event.Comment) bool {
		// Our status tables tell the agent nothing, and a review often has no words of its own.
		return c.Author.IsBot() && markerOf(c.Body) == ourReport || strings.TrimSpace(c.Body) == "" ||
			c.Author.Is(b.Requester) && c.Body == b.Ask && !c.CreatedAt.Before(b.Trigger)
	})
	slices.SortStableFunc(thread, func(a, b event.Comment) int { return a.CreatedAt.Compare(b.CreatedAt) })
	for i, c := range thread {
		items = append(items, Item{
			Name: "comment", Index: i + 1, Kind: Comment, Text: c.Body, Own: c.Author.Is(b.Requester),
			Author: c.Author.Login, Bot: c.Author.IsBot(), At: c.CreatedAt, Edited: c.UpdatedAt, Path: c.Path, Line: c.Line,
		})
	}
	return items
}

// task returns the ask, cleaned and made to fit the room.
func (b Brief) task(room size, phrase string) string {
	ask := strings.TrimSpace(markdown.CleanTrusted(b.Ask))
	if ask == "" || strings.EqualFold(ask, phrase) {
		return strings.TrimSpace(ask + "\n\n" + b.impliedAsk())
	}
	// The ask stays whole if it leaves a little for the issue, and otherwise leaves more.
	const wholeUpTo, shortenedTo = 95, 75
	if room.percent(wholeUpTo).holds(ask) {
		return ask
	}
	const notice = "The request was too long to pass on whole. These are its most telling parts; say in your answer that you saw only those.\n\n"
	e := newEntry(Item{Kind: Document, Text: ask})
	e.trim(map[string]bool{})
	fits := func(text string) bool { return room.percent(shortenedTo).holds(notice + text) }
	if e.action == Pruned && fits(e.Text) {
		return notice + e.Text
	}
	passage := newPassage(e.Text)
	order := passage.mostTellingFirst(newQuery(Input{Task: b.Issue.Title}))
	// Wherever the phrase is, the words that ask are next to it.
	var asking []int
	for i, u := range passage {
		const places, unitsEach = 5, 4
		if len(asking) < places*unitsEach && !slices.Contains(asking, i) && strings.Contains(strings.ToLower(u.text), strings.ToLower(phrase)) {
			for j := i; j < min(i+unitsEach, len(passage)); j++ {
				asking = append(asking, j)
			}
		}
	}
	order = append(asking, slices.DeleteFunc(order, func(i int) bool { return slices.Contains(asking, i) })...)
	return notice + passage.excerpt(order, fits)
}
