package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/survey"
)

// maxPullCalls bounds cap's calls for a pull request of one page of files. It
// runs on every push, on the 1,000 calls an hour that all the repository's jobs share.
const maxPullCalls = 6

// gatherWork reads all that the decision needs. It warns of what it cannot
// read, and goes on without.
func (s *step) gatherWork(ctx context.Context, in capInputs, cfg config.Config) policy.Work {
	w := policy.WorkOn(s.event, in.mode, in.kind, in.pull, cfg)
	w.Workflow, w.Job, w.Stated, w.Resize = s.run.Path, s.Getenv("GITHUB_JOB"), in.stated, in.resize
	w.Subject = cmp.Or(w.Subject, s.run.ID)

	if w.Kind == "" && cfg.Profile != config.Classic && sizing.WantsFiles(w.Request) {
		paths, err := s.github.Paths(ctx)
		s.warn("Going on without the repository's list of files", err)
		w.Files = survey.SourcePaths(paths, cfg.Survey)
	}
	var ledgerFiles ledger.Files = s.github
	if w.OnPull {
		var pullErr, filesErr error
		if s.event.Pull == nil {
			pull, err := s.github.Pull(ctx, w.Pull)
			w.Draft, w.FilesToRead, pullErr = pull.Draft, pull.ChangedFiles, err
			if pull.Fork { // GitHub's list of runs will not say so
				fmt.Fprintln(s.out, joblog.ForkNote(w.Pull))
			}
		}
		if w.Pull != s.event.Issue.Number && slices.ContainsFunc(w.MayApply(cfg), func(r config.Rule) bool { return len(r.When.Label)+len(r.When.Author) > 0 }) {
			named, err := s.github.Issue(ctx, w.Pull)
			w.Labels, w.Author, pullErr = named.Labels, named.Author.Login, cmp.Or(pullErr, err)
		}
		lists := 2 // of the changed files, and of the ledger's
		if s.followsEarlierRuns() {
			lists++
		}
		ledgerFiles = newestFiles{s.github, max(1, maxPullCalls-lists-int(s.calls.Load()))}
		w, filesErr = bot.WithChanges(ctx, s.github, w, cfg)
		if errors.Is(filesErr, github.ErrForbidden) {
			s.warn("The changed files could not be listed (that needs `pull-requests: read`)", filesErr)
		} else {
			s.warn("The pull request could not be read", errors.Join(pullErr, filesErr))
		}
	}

	entries, damaged, err := ledger.Read(ctx, ledgerFiles, cfg, time.Now())
	s.warn("Going on with the starting cap", err)
	if cfg.Limits.CapsSpending() && (err != nil || !cfg.Ledger.Enabled()) {
		s.unenforced("The budgets for a day or a month under `limits` are not enforced", cmp.Or(err, errors.New("they are counted from the ledger, which is off")))
	}
	if len(damaged) > 0 { // they may quote the ledger, which the agent can write
		s.log.Warn("Skipped damaged lines of the ledger; 'scopefit usage' lists them", "warnings", len(damaged))
	}
	w.Ledger = entries
	return w
}

// newestFiles is a ledger of which only so many files are listed: the latest
// months, and then imported history.
type newestFiles struct {
	ledger.Files
	most int
}

func (n newestFiles) Tree(ctx context.Context, ref string) (github.Tree, error) {
	tree, err := n.Files.Tree(ctx, ref)
	month := func(e github.Entry) time.Time {
		month, _ := time.Parse("2006-01.jsonl", e.Path) // zero for an import
		return month
	}
	entries := slices.DeleteFunc(slices.Clone(tree.Entries), func(e github.Entry) bool {
		return path.Ext(e.Path) != ".jsonl" || path.Dir(e.Path) != "." || month(e).After(time.Now())
	})
	slices.SortStableFunc(entries, func(a, b github.Entry) int { return month(b).Compare(month(a)) })
	tree.Entries = entries[:min(len(entries), n.most)]
	return tree, err
}
