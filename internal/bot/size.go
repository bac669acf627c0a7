package bot

import (
	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/ledger"
	"github.com/scopefit/scopefit/internal/request"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/survey"
)

// SizeEvent sizes an event's request, or else its issue, from the payload
// alone. It serves a caller that needs numbers when [Bot.Handle] sized nothing.
func SizeEvent(e event.Event, cfg config.Config) request.Size {
	ask, _ := request.Find(e, cfg.Trigger)
	return summarise(sizing.Size(subject(e.Issue, ask.Text, e.Sender, ask.Mode, cfg), cfg))
}

// subject is what gets sized when asker says words about an issue.
func subject(issue event.Issue, words string, asker event.User, mode agent.Mode, cfg config.Config) sizing.Request {
	return sizing.Request{
		Title: issue.Title, Body: issue.Body, Comment: words, Borrowed: !asker.Is(issue.Author.Login),
		OnPull: issue.IsPull, Labels: issue.Labels, Mode: mode, Thread: issue.Comments, GitHubTools: cfg.GitHubTools,
	}
}

// size adds what the repository knows, its files and its past runs.
func (v *visit) size(issue event.Issue, words string, mode agent.Mode) (request.Size, error) {
	what := subject(issue, words, v.event.Sender, mode, v.settings.Config)
	if v.settings.Profile != config.Classic {
		entries, err := v.ledger()
		if err := v.optional("the ledger", err); err != nil {
			return request.Size{}, err
		}
		what.History, what.Model = ledger.Observations(entries), v.Model
	}
	return v.measure(what)
}

func (v *visit) measure(what sizing.Request) (request.Size, error) {
	cfg := v.settings.Config
	if cfg.Profile != config.Classic && sizing.WantsFiles(what) {
		paths, err := v.paths()
		if err := v.optional("the list of files", err); err != nil {
			return request.Size{}, err
		}
		what.Files = survey.SourcePaths(paths, cfg.Survey)
	}
	result := sizing.Size(what, cfg)
	result.Log(v.Log)
	return summarise(result), nil
}

func summarise(result sizing.Result) request.Size {
	return request.Size{
		Mode: result.Mode, MaxTurns: result.MaxTurns, Oversize: result.Oversize,
		Complexity: result.Complexity, Reasons: result.Reasons,
	}
}
