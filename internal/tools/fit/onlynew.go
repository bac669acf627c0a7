package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/job/onlynew"
	"github.com/scopefit/scopefit/internal/test/gitdiff"
)

func onlyNewCommand() *cobra.Command {
	var each int
	cmd := &cobra.Command{
		Use:   "only-new GIT_DIRECTORY...",
		Short: "Replay only_new on the pull requests whose revisions are kept as refs/reviewable/prN/rM",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			var all []replayedPull
			for _, dir := range dirs {
				pulls, err := replayNewest(cmd.Context(), dir, each, cmd.OutOrStdout())
				if err != nil {
					return err
				}
				printReplay(cmd.OutOrStdout(), dir, pulls)
				all = append(all, pulls...)
			}
			printReplay(cmd.OutOrStdout(), "All", all)
			return nil
		},
	}
	cmd.Flags().IntVar(&each, "pulls", 30, "how many of each repository's newest pull requests to replay")
	return cmd
}

// A workload is what reviews are given to read.
type workload struct{ runs, files, lines int }

func (w *workload) add(other workload) {
	w.runs += other.runs
	w.files += other.files
	w.lines += other.lines
}

func reviewOf(files []github.ChangedFile) workload {
	w := workload{runs: 1, files: len(files)}
	for _, file := range files {
		w.lines += file.Additions + file.Deletions
	}
	return w
}

// A replayedPull is what one pull request's reviews read, without only_new and with it.
type replayedPull struct{ without, with workload }

// replayNewest replays the newest pull requests that have two revisions or more.
func replayNewest(ctx context.Context, dir string, count int, out io.Writer) (pulls []replayedPull, err error) {
	refs, err := exec.CommandContext(ctx, "git", "-C", dir, "for-each-ref", "--sort=version:refname",
		"--format=%(refname) %(objectname)", "refs/reviewable").Output()
	if err != nil {
		return nil, fmt.Errorf("listing the refs of %s: %w", dir, err)
	}
	heads := map[int][]string{}
	for line := range strings.Lines(string(refs)) {
		var pull, revision int
		var head string
		if _, err := fmt.Sscanf(line, "refs/reviewable/pr%d/r%d %s", &pull, &revision, &head); err == nil {
			heads[pull] = slices.Compact(append(heads[pull], head))
		}
	}
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(heads))) {
		if len(heads[number]) < 2 || len(pulls) == count {
			continue
		}
		if pull, err := replayPull(ctx, dir, heads[number]); err != nil {
			fmt.Fprintf(out, "Left out #%d: %v\n", number, err)
		} else {
			pulls = append(pulls, pull)
		}
	}
	return pulls, nil
}

// replayPull takes each review to have finished, and to be in the ledger before the next push.
func replayPull(ctx context.Context, dir string, heads []string) (pull replayedPull, err error) {
	var earlier []onlynew.Review
	for _, head := range heads {
		files, err := gitdiff.Files(ctx, dir, "HEAD", head)
		if err != nil {
			return pull, err
		}
		if len(files) == 0 {
			return pull, fmt.Errorf("%s is in the default branch, so its base is not known", head)
		}
		pull.without.add(reviewOf(files))
		change := onlynew.Change{Files: files}
		if decision := onlynew.Decide(change, earlier); decision.Extent != onlynew.Nothing {
			pull.with.add(reviewOf(decision.Files))
			earlier = append(earlier, onlynew.Review{Fingerprint: change.Fingerprint(), Passed: true})
		}
	}
	return pull, nil
}

func printReplay(out io.Writer, name string, pulls []replayedPull) {
	if len(pulls) == 0 {
		fmt.Fprintf(out, "%s: no pull requests\n", name)
		return
	}
	saved := func(with, without int) float64 { return 100 * float64(without-with) / float64(max(without, 1)) }
	var without, with workload
	var shares []float64
	for _, pull := range pulls {
		without.add(pull.without)
		with.add(pull.with)
		shares = append(shares, saved(pull.with.lines, pull.without.lines))
	}
	slices.Sort(shares)
	fmt.Fprintf(out, "%s: %d pull requests. Skipped %.1f%% of %d runs. ",
		name, len(pulls), saved(with.runs, without.runs), without.runs)
	fmt.Fprintf(out, "No longer offered: %.1f%% of %d files, %.1f%% of %d lines (median pull request: %.1f%%).\n",
		saved(with.files, without.files), without.files, saved(with.lines, without.lines), without.lines,
		shares[len(shares)/2])
}
