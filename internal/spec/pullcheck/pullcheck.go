// Package pullcheck checks the specs of a pull request, and keeps one comment and
// a check run up to date with the verdict.
//
// It remembers nothing: the comment's marker and the check run's external id
// hold a fingerprint of the verdict. So the server and a workflow behave alike,
// and a repeated or late event changes nothing.
package pullcheck

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/github/cache"
	"github.com/scopefit/scopefit/internal/spec"
)

// GitHub is one repository, as [github.Repository] serves it.
type GitHub interface {
	Reader
	slice.Finder
	Issue(ctx context.Context, number int) (event.Issue, error)
	Comments(ctx context.Context, number int) ([]event.Comment, error)
	CreateComment(ctx context.Context, number int, body string) (event.Comment, error)
	EditComment(ctx context.Context, id int64, body string) error
	HasCheckRun(ctx context.Context, run github.CheckRun) (bool, error)
	CreateCheckRun(ctx context.Context, run github.CheckRun) error
	OnBehalfOf(ctx context.Context, login string, share float64) context.Context
}

// Reader reads a pull request's files as data.
type Reader interface {
	Pull(ctx context.Context, number int) (event.Pull, error)
	PullFiles(ctx context.Context, number int) ([]github.ChangedFile, error)
	MergeBase(ctx context.Context, base, head string) (string, error)
	Tree(ctx context.Context, ref string) (github.Tree, error)
	File(ctx context.Context, path, ref string, limit int) ([]byte, error)
	Cache() cache.Cache
}

var _ GitHub = (*github.Repository)(nil)

// Options says what to write besides the comment.
type Options struct {
	// CheckRun asks for a check run. A workflow has no need: its job is one.
	CheckRun bool
	// Sender caused the event. A fork's check is held to an outsider's share of the quota, unless they have write access.
	Sender string
}

// A Result is the verdict, and what became of it.
type Result struct {
	Status      spec.Status // the worst; empty when no spec was checked
	Failure     string      // why the check fails under spec.fail_on; empty if it does not
	Markdown    string      // empty when there is nothing to say
	Annotations []spec.Annotation

	ReadOnly bool // GitHub refused to let us comment
	Stale    bool // a newer push came while we worked, so nothing was written
}

// Check judges the specs that a pull request adds or makes worse and, unless
// the config asks for a dry run, publishes the verdict. After an error it is
// safe to call again, and the result holds the verdict if there was one.
func Check(ctx context.Context, gh GitHub, repo event.Repo, pull event.Pull, cfg config.Config, opts Options) (Result, error) {
	if !cfg.Spec.PullRequests {
		return Result{}, nil
	}
	if !pull.Fork {
		return check(ctx, gh, repo, pull, cfg, opts)
	}
	result, err := check(gh.OnBehalfOf(ctx, opts.Sender, github.OutsiderShare), gh, repo, pull, cfg, opts)
	if errors.Is(err, github.ErrPutOff) && opts.CheckRun && !cfg.DryRun {
		wait, _ := github.Retryable(err)
		// The notice is a courtesy with a share of its own. The check is done later whether or not it went out.
		_ = createOnce(gh.OnBehalfOf(ctx, opts.Sender, github.NoticeShare), gh, putOff(pull, time.Now().Add(wait)))
	}
	return result, err
}

// putOff stands in for a check until there is quota for it. It has no conclusion, so it passes no required check.
func putOff(pull event.Pull, until time.Time) github.CheckRun {
	return github.CheckRun{
		Name: checkName, HeadSHA: pull.HeadSHA, ExternalID: "put-off",
		Title: "Put off until about " + until.UTC().Format("15:04 UTC"),
		Summary: "What is left of scopefit's quota on GitHub is kept for people with write access. " +
			"The specs of the newest push will be checked when there is more; nobody needs to do anything.",
	}
}

func check(ctx context.Context, gh GitHub, repo event.Repo, pull event.Pull, cfg config.Config, opts Options) (Result, error) {
	pull, err := newest(ctx, gh, pull)
	if err != nil || pull.Closed {
		return Result{}, err
	}
	verdict, err := assess(ctx, gh, pull, cfg)
	if err != nil {
		return Result{}, fmt.Errorf("checking the specs of #%d: %w", pull.Number, err)
	}

	verdict.HearsCommands = verdict.HearsCommands || opts.CheckRun // which only the server asks for

	// The fingerprint leaves out the links, which name the commit: a push that
	// does not touch the verdict leaves the comment as it is.
	p := publisher{gh: gh, pull: pull, fingerprint: fmt.Sprintf("%.8x", sha256.Sum256([]byte(verdict.Markdown())))}
	if repo.URL != "" {
		verdict.BlobURL = repo.URL + "/blob/" + pull.HeadSHA
	}
	result := resultOf(verdict)
	if cfg.DryRun {
		return result, nil
	}
	err = p.publish(ctx, verdict, opts, &result)
	return result, err
}

// newest is the pull request as it is now, so that a late event checks the
// latest push. The event wins only if the API has yet to catch up with it.
func newest(ctx context.Context, gh Reader, pull event.Pull) (event.Pull, error) {
	live, err := gh.Pull(ctx, pull.Number)
	if err != nil {
		return pull, fmt.Errorf("reading pull request #%d: %w", pull.Number, err)
	}
	if live.UpdatedAt.Before(pull.UpdatedAt) {
		return pull, nil
	}
	return live, nil
}

func resultOf(v spec.PullReport) Result {
	if v.Empty() {
		return Result{}
	}
	r := Result{Markdown: v.Markdown(), Annotations: v.Annotations()}
	if v.FailsUnchecked() {
		r.Failure = "not every spec could be checked"
	}
	for i := range v.Features {
		f := &v.Features[i]
		if f.Status.AtLeast(r.Status) {
			r.Status = f.Status
		}
		if r.Failure == "" && f.Fails(v.Config.Spec.FailOn) {
			r.Failure = "a spec is " + string(f.Status)
		}
	}
	return r
}

const (
	marker    = "<!-- scopefit:specs"
	checkName = "scopefit specs"
)

type publisher struct {
	gh          GitHub
	pull        event.Pull
	fingerprint string
}

func (p publisher) publish(ctx context.Context, verdict spec.PullReport, opts Options, result *Result) error {
	old, err := p.findComment(ctx)
	if err != nil {
		return err
	}
	if verdict.Empty() && old == nil {
		if awaited, err := p.checkIsAwaited(ctx, verdict.Config, opts); !awaited {
			return err
		}
	}
	now, err := newest(ctx, p.gh, p.pull)
	if result.Stale = now.HeadSHA != p.pull.HeadSHA; result.Stale || err != nil {
		return err
	}

	if !verdict.Empty() || old != nil {
		err = p.comment(ctx, old, verdict.Markdown())
		if result.ReadOnly = errors.Is(err, github.ErrForbidden); err != nil && !result.ReadOnly {
			return fmt.Errorf("commenting on #%d: %w", p.pull.Number, err)
		}
	}
	if !opts.CheckRun {
		return nil
	}
	// Only Apps and workflows may make check runs; with any other token the
	// comment has to do.
	if err := p.checkRun(ctx, verdict, *result); err != nil && !errors.Is(err, github.ErrForbidden) {
		return fmt.Errorf("reporting the check on #%d: %w", p.pull.Number, err)
	}
	return nil
}

// checkIsAwaited reports whether a check run is due even with nothing to say: a required
// check is on every pull request, and one that was put off has promised a verdict.
func (p publisher) checkIsAwaited(ctx context.Context, cfg config.Config, opts Options) (bool, error) {
	if !opts.CheckRun || cfg.Spec.CanFail() || !p.pull.Fork {
		return opts.CheckRun && cfg.Spec.CanFail(), nil
	}
	promised, err := p.gh.HasCheckRun(ctx, putOff(p.pull, time.Time{}))
	return promised, onlyRetryable(err)
}

// findComment returns our comment, if there is one. Anybody can copy the marker.
func (p publisher) findComment(ctx context.Context) (*event.Comment, error) {
	comments, err := p.gh.Comments(ctx, p.pull.Number)
	if err != nil {
		return nil, fmt.Errorf("reading the comments of #%d: %w", p.pull.Number, err)
	}
	for _, c := range comments {
		if !strings.HasPrefix(c.Body, marker) {
			continue
		}
		if self, err := p.gh.Self(ctx); err != nil || c.Author.Is(self.Login) {
			return &c, err
		}
	}
	return nil, nil
}

func (p publisher) comment(ctx context.Context, old *event.Comment, markdown string) error {
	first := marker + " " + p.fingerprint + " -->"
	body := first + "\n" + markdown
	if old != nil {
		if strings.HasPrefix(old.Body, first) {
			return nil
		}
		if err := p.gh.EditComment(ctx, old.ID, body); !errors.Is(err, github.ErrNotFound) {
			return err
		}
	}
	_, err := p.gh.CreateComment(ctx, p.pull.Number, body)
	if github.Unclear(err) {
		if made, lookErr := p.findComment(ctx); lookErr == nil && made != nil {
			return nil
		}
	}
	return err
}

func (p publisher) checkRun(ctx context.Context, verdict spec.PullReport, result Result) error {
	run := github.CheckRun{Name: checkName, HeadSHA: p.pull.HeadSHA, Conclusion: "neutral", Title: verdict.Title(), Summary: verdict.Markdown()}
	if result.Failure != "" {
		run.Conclusion = "failure"
	} else if verdict.Config.Spec.CanFail() {
		run.Conclusion = "success"
	}
	run.ExternalID = p.fingerprint + "-" + run.Conclusion
	for _, a := range result.Annotations {
		run.Annotations = append(run.Annotations, github.Annotation{Path: a.Path, StartLine: a.Line, EndLine: a.Line, Level: a.Level, Title: a.Title, Message: a.Message})
	}
	return createOnce(ctx, p.gh, run)
}

func createOnce(ctx context.Context, gh GitHub, run github.CheckRun) error {
	if done, err := gh.HasCheckRun(ctx, run); done || err != nil && !errors.Is(err, github.ErrNotFound) {
		return err
	}
	return gh.CreateCheckRun(ctx, run)
}
