// Package action is the front door for GitHub Actions. Each of its commands is
// one step of a workflow:
//
//	size or accept ─► prepare ─► agent ─► record ─► (agent again ─► record) ─► deliver
//
// or cap ─► agent ─► record in a workflow that decides for itself, and check and
// dispatch stand alone. Steps of one job share a state file; jobs
// pass each other one encoded output.
package action

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/config/repoconfig"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

// patience is how long one call may wait out a rate limit. The job is billed meanwhile.
const patience = 2 * time.Minute

// outagePauses is how many times a step may pause, in all, for a GitHub that fails.
const outagePauses = 15

// A UsageError is a mistake in the workflow or in its inputs.
type UsageError struct{ error }

// A VerdictError fails a step that itself worked: a spec reached fail_on, or the agent did not succeed.
type VerdictError struct{ error }

func usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Process is the surroundings of a step.
type Process struct {
	Getenv         func(string) string
	Stdout, Stderr io.Writer
	// Adjust, if set, changes the repository's config before the step's inputs do.
	Adjust func(*config.Config)
	// OutagePause is the time between tries while GitHub fails; the default is a second.
	OutagePause time.Duration
}

// A step is one command under way.
type step struct {
	*runner
	adjust      func(*config.Config)
	event       event.Event
	dispatch    map[string]json.RawMessage // the inputs of a workflow_dispatch
	run         event.Run                  // of the workflow that the step is in
	token       string
	outagePause time.Duration
	github      *github.Repository
}

// Run carries out the command in the step's inputs. It has shown any error that
// it returns, which may quote a user's text and so must not be printed again.
func Run(ctx context.Context, p Process) error {
	s := &step{runner: newRunner(p.Getenv, p.Stdout, p.Stderr), outagePause: cmp.Or(p.OutagePause, time.Second)}
	err := s.start(p.Adjust)
	if err == nil {
		err = s.do(ctx)
	}
	if err != nil && strings.EqualFold(s.GetInput("command"), "cap") {
		s.capFailed(ctx, err)
	}
	if err = errors.Join(err, s.err); err != nil {
		s.annotate("error", err.Error(), map[string]string{"title": "scopefit"})
	}
	return err
}

func (s *step) do(ctx context.Context) error {
	command := strings.ToLower(cmp.Or(s.GetInput("command"), "auto"))
	if command == "auto" {
		command = "size"
		if s.origin().OnPullEvent() || s.event.Queued != nil {
			command = "check"
		}
	}
	switch command {
	case "size":
		return s.size(ctx)
	case "dispatch":
		return s.sizeAndDispatch(ctx)
	case "cap":
		return s.cap(ctx)
	case "audit":
		return s.audit(ctx)
	case "label":
		return s.label(ctx)
	case "check":
		return s.check(ctx)
	case "accept":
		return s.accept(ctx)
	case "continue":
		return s.continuePlan(ctx)
	case "prepare":
		return s.prepare(ctx)
	case "record":
		return s.record(ctx)
	case "deliver":
		return s.deliver(context.WithoutCancel(ctx)) // a cancelled run has work to save too
	}
	return usagef("unknown command %q; use auto, size, cap, check, dispatch, accept, prepare, record, deliver, continue, audit or label",
		text.Truncate(command, 40))
}

// start reads what the runner says of the event and of the run.
func (s *step) start(adjust func(*config.Config)) error {
	profile := config.Profile(strings.ToLower(s.GetInput("profile")))
	if profile != "" && profile != config.Calibrated && profile != config.Classic {
		return usagef("unknown profile %q; use calibrated or classic", text.Truncate(string(profile), 40))
	}
	s.adjust = func(cfg *config.Config) {
		if adjust != nil {
			adjust(cfg)
		}
		cfg.Profile = cmp.Or(profile, cfg.Profile)
	}
	if err := s.readEvent(); err != nil {
		return UsageError{err}
	}
	s.readRun()

	s.token = cmp.Or(s.GetInput("github_token"), s.Getenv("GITHUB_TOKEN"))
	client, err := github.New(github.Options{
		BaseURL: cmp.Or(s.Getenv("SCOPEFIT_GITHUB_API_URL"), s.Getenv("GITHUB_API_URL")), Token: s.token,
		Patience: patience, Outage: outagePauses * s.outagePause, OutagePause: s.outagePause, OneEvent: true,
	})
	if err != nil {
		return UsageError{err}
	}
	s.github = client.Repository(0, s.event.Repo)
	return nil
}

func (s *step) readEvent() error {
	payload := "{}" // a step that needs no event, such as record, may be run without one
	if path := s.Getenv("GITHUB_EVENT_PATH"); path != "" {
		var err error
		if payload, err = workspace.ReadInput(path, event.MaxBytes); err != nil {
			return fmt.Errorf("reading the event: %w", err)
		}
	} else if s.Getenv("GITHUB_REPOSITORY") == "" {
		return errors.New("GITHUB_EVENT_PATH is not set; this command is for a GitHub Actions step. " +
			"To try an event by hand, use scopefit replay")
	}
	var err error
	if s.event, err = event.Parse(s.Getenv("GITHUB_EVENT_NAME"), []byte(payload)); err != nil {
		return fmt.Errorf("reading the event: %w", err)
	}

	// Parse reads nothing of an event that the bot does not act on.
	var rest struct {
		Repository event.WireRepo             `json:"repository"`
		Inputs     map[string]json.RawMessage `json:"inputs"`
	}
	_ = json.Unmarshal([]byte(payload), &rest) // what is missing is taken from the environment
	repo := rest.Repository.Slim()
	if repo.Owner == "" || repo.Name == "" {
		repo.Owner, repo.Name, _ = strings.Cut(s.Getenv("GITHUB_REPOSITORY"), "/")
	}
	if repo.Owner == "" || repo.Name == "" {
		return errors.New("neither the event nor GITHUB_REPOSITORY names a repository")
	}
	repo.URL = cmp.Or(repo.URL, s.serverURL()+"/"+repo.FullName())
	repo.DefaultBranch = cmp.Or(repo.DefaultBranch, s.Getenv("GITHUB_REF_NAME"))
	s.event.Repo, s.dispatch = repo, rest.Inputs
	return nil
}

func (s *step) readRun() {
	// Outside a runner these are missing, and stay zero.
	s.run.ID, _ = strconv.ParseInt(s.Getenv("GITHUB_RUN_ID"), 10, 64)
	s.run.Attempt, _ = strconv.Atoi(s.Getenv("GITHUB_RUN_ATTEMPT"))
	s.run.Actor.Login = s.Getenv("GITHUB_ACTOR")
	if s.run.ID != 0 {
		s.run.URL = s.runURL(s.run.ID)
	}
	// The form is OWNER/REPO/.github/workflows/FILE@REF.
	if _, file, ok := strings.Cut(s.Getenv("GITHUB_WORKFLOW_REF"), "/.github/workflows/"); ok {
		s.run.Path, _, _ = strings.Cut(file, "@refs/")
	}
}

func (s *step) runURL(id int64) string {
	return fmt.Sprintf("%s/actions/runs/%d", s.event.Repo.URL, id)
}

func (s *step) serverURL() string {
	return strings.TrimSuffix(cmp.Or(s.Getenv("GITHUB_SERVER_URL"), "https://github.com"), "/")
}

// config reads the default branch's config, never the checkout's. With an error
// it gives what could be read, over the defaults.
func (s *step) config(ctx context.Context) (config.Config, error) {
	found, err := s.findConfig(ctx)
	cfg := found.Config
	err = cmp.Or(err, found.Broken)
	if _, mistaken := errors.AsType[config.Problems](err); mistaken {
		return cfg, UsageError{err}
	}
	return cfg, err
}

// findConfig is [step.config] for a caller that tells a broken config from one that could not be fetched.
func (s *step) findConfig(ctx context.Context) (repoconfig.Result, error) {
	found, err := repoconfig.Read(ctx, s.github, s.event.Repo.Owner)
	s.adjust(&found.Config)
	if len(found.Warnings) > 0 {
		s.annotate("warning", found.Warnings.Error(), nil)
	}
	return found, err
}
