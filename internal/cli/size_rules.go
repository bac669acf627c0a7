package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
)

// ruleFlags stand for what rules look at on GitHub, so that they can be tried out.
type ruleFlags struct {
	event, author              string
	labels, changed            []string
	draft                      bool
	number, lines, earlierRuns uint
}

func (f *ruleFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.event, "event", "", "for rules: the `event`, such as pull_request.synchronize; with no request, size it as cap does")
	flags.StringArrayVar(&f.labels, "label", nil, "for rules: a `label` of the issue or pull request; repeatable")
	flags.StringVar(&f.author, "author", "", "for rules: the `login` that opened it")
	flags.UintVar(&f.number, "number", 0, "for a trial: its `number`")
	flags.BoolVar(&f.draft, "draft", false, "for rules: it is a draft pull request")
	flags.StringArrayVar(&f.changed, "changed", nil, "for rules: a `path` that the pull request changes; repeatable")
	flags.UintVar(&f.lines, "lines", 0, "for rules: the `count` of lines changed in those paths")
	flags.UintVar(&f.earlierRuns, "earlier-runs", 0, "for rules: the `count` of finished reviews of the pull request")
}

func (f ruleFlags) apply(w policy.Work) (policy.Work, error) {
	if f.event != "" {
		if err := config.CheckEvent(f.event); err != nil {
			return w, fmt.Errorf("--event: %w", err)
		}
	}
	if f.lines > 0 && len(f.changed) == 0 {
		return w, errors.New("--lines counts the lines of the changed files; name them with --changed")
	}
	w.Occasion = policy.Occasion{
		Subject: int64(f.number), Author: f.author, Draft: f.draft,
		Changed: f.changed, ChangedLines: int(f.lines), EarlierRuns: int(f.earlierRuns),
	}
	w.Event, w.Action, _ = strings.Cut(strings.ToLower(f.event), ".")
	w.Labels, w.FilesToRead = f.labels, len(f.changed)
	w.OnPull = strings.HasPrefix(w.Event, event.PullRequest) || f.draft || len(f.changed) > 0 || f.earlierRuns > 0
	return w, nil
}
