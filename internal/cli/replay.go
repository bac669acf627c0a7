package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/bot/replay"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/setup/scaffold/workflows"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
	"github.com/scopefit/scopefit/internal/workspace"
)

// A replayed is one line of replay's JSON.
type replayed struct {
	File  string `json:"file"`
	Event string `json:"event"`
	Issue string `json:"issue,omitempty"`
	replay.Result
}

func (a *app) replayCommand() *cobra.Command {
	var eventName string
	cmd := &cobra.Command{
		Use:   "replay EVENT.json...",
		Short: "Show what saved webhook payloads would make the server do",
		Long: `Replay runs saved webhook payloads, in order, through the server's own code, and
prints the labels, comments and dispatches that would follow. It needs no
credentials and changes nothing. It uses the config and the workflow of the
current repository where there are any, and lists what it had to assume.`,
		Example: `  scopefit replay testdata/events/epic-opened.json
  scopefit replay --json --config draft.yml deliveries/*.json`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("name at least one payload file, or - for standard input")
			}
			return a.replay(cmd.Context(), files, eventName)
		},
	}
	cmd.Flags().StringVar(&eventName, "event", "", "the payloads' X-GitHub-Event `name` (default: worked out from each)")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) replay(ctx context.Context, files []string, eventName string) (failure error) {
	cfg, err := a.config(".")
	if err != nil {
		return err
	}
	player := replay.Player{Config: cfg}
	var shipped bool
	if player.Workflow, shipped, err = dispatchedWorkflow(cfg); err != nil {
		return err
	}
	for i, file := range files {
		result, err := a.replayFile(ctx, &player, file, eventName)
		if err != nil {
			fmt.Fprintf(a.stderr, "scopefit: %s\n", text.Printable(err.Error()))
			failure = errReported
			continue
		}
		if shipped && slices.ContainsFunc(result.Effects, func(e replay.Effect) bool { return e.Kind == replay.Dispatch }) {
			result.Assumed = append(result.Assumed, cfg.Workflow+" is as 'scopefit init --dispatch' writes it")
		}
		if a.asJSON {
			if err := a.jsonLines().Encode(result); err != nil {
				return outside(err)
			}
			continue
		}
		if i > 0 {
			fmt.Fprintln(a.stdout)
		}
		a.printReplayed(result)
	}
	return failure
}

// dispatchedWorkflow returns the repository's own workflow, else the shipped one.
func dispatchedWorkflow(cfg config.Config) (source []byte, shipped bool, err error) {
	root, _ := workspace.Root(".")
	own, err := text.Lossy(workspace.ReadText(filepath.Join(root, cfg.WorkflowPath()), workflow.MaxBytes))
	if !errors.Is(err, fs.ErrNotExist) {
		return []byte(own), false, err
	}
	files, err := workflows.Render(workflows.Options{Action: "./", Dispatched: true, Phrase: cfg.Trigger.Phrase})
	if err != nil {
		return nil, true, err
	}
	return files[0].Content, true, nil
}

func (a *app) replayFile(ctx context.Context, player *replay.Player, file, eventName string) (replayed, error) {
	payload, err := a.readText(file, event.MaxBytes)
	if err != nil {
		return replayed{}, err
	}
	e, err := event.Parse(eventName, []byte(payload))
	if err != nil {
		return replayed{}, fmt.Errorf("%s: %w", file, err)
	}
	result := replayed{File: file, Event: strings.TrimSuffix(e.Name+"."+e.Action, ".")}
	if e.Issue.Number != 0 {
		result.Issue = e.Ref().String()
	}
	if result.Result, err = player.Play(ctx, e); err != nil {
		return replayed{}, fmt.Errorf("%s: %w", file, err)
	}
	return result, nil
}

func (a *app) printReplayed(r replayed) {
	line := func(indent int, s string) {
		fmt.Fprintln(a.stdout, strings.TrimRight(strings.Repeat("  ", indent)+text.Printable(s), " "))
	}
	subject := r.Event
	if r.Issue != "" {
		subject += " on " + r.Issue
	}
	line(0, fmt.Sprintf("%s (%s): %s", subject, r.File, r.Reason))
	for _, effect := range r.Effects {
		line(1, "would "+strings.ReplaceAll(string(effect.Kind), "_", " ")+" "+effect.Name)
		for _, name := range slices.Sorted(maps.Keys(effect.Inputs)) {
			value := effect.Inputs[name]
			if name == request.TaskInput {
				value = text.Count(utf8.RuneCountInString(value), "character") + " (--json shows them)"
			}
			line(2, fmt.Sprintf("%-10s %s", name, value))
		}
		if effect.Kind != replay.CreateIssue {
			for bodyLine := range strings.Lines(effect.Body) {
				line(2, "│ "+bodyLine)
			}
		}
	}
	if len(r.Assumed) > 0 {
		line(1, "assuming, for want of credentials, that")
	}
	for _, assumption := range r.Assumed {
		line(2, "- "+assumption)
	}
}
