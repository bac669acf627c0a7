// Package orgtest makes up the runs of an organisation whose bill doubles through a change of model.
//
// It has 30 repositories and 90 days of runs. Every repository reviews its pull requests with
// review.yml, and every third one also answers mentions with claude.yml. Thirty days before
// the end, the reviews move from [OldModel] to [NewModel].
package orgtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing/fstest"
	"time"

	"github.com/scopefit/scopefit/internal/test/logtest"
)

// The organisation's size, and the models of its reviews.
const (
	Repositories = 30
	Days         = 90
	OldModel     = "claude-sonnet-5-5"
	NewModel     = "claude-opus-5-5"
	NewPrice     = 2.3 // of a turn, as a multiple of the old one
)

// Workflows holds the text of each workflow, by file name.
var Workflows = map[string]string{
	"review.yml": `name: Review
on: pull_request
permissions: {contents: read, pull-requests: write, id-token: write}
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: anthropics/claude-code-action@v1
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          prompt: Review this pull request.
          claude_args: --max-turns=60 --allowedTools "Bash(gh pr comment:*)"
`,
	"claude.yml": `name: Claude
on:
  issue_comment: {types: [created]}
permissions: {contents: write, issues: write, pull-requests: write, id-token: write}
jobs:
  claude:
    if: contains(github.event.comment.body, '@claude')
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: anthropics/claude-code-action@v1
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
`,
}

// A Run is one job in which the agent ran.
type Run struct {
	Repository, Workflow, Job, Event string
	At                               time.Time
	logtest.Step
}

// Log is the job's log.
func (r Run) Log() string {
	return logtest.Job(r.Job, r.At).Checkout(r.Repository).Agent(r.Event, r.Step).String()
}

// Runs gives the runs of the 90 days before the day of end, oldest first. They are the same on every call.
func Runs(end time.Time) (all []Run) {
	random := rand.New(rand.NewPCG(30, 90))
	start := end.UTC().Truncate(24*time.Hour).AddDate(0, 0, -Days)
	work := func(step logtest.Step, dollarsPerTurn float64) logtest.Step {
		step.Turns = min(int(18*math.Exp(0.35*random.NormFloat64())), 55)
		step.Cost = math.Round(float64(step.Turns)*dollarsPerTurn*(80+40*random.Float64())) / 100
		return step
	}
	for i := range Repositories {
		repository := fmt.Sprintf("acme/service-%02d", i+1)
		for day := range Days {
			at := start.AddDate(0, 0, day).Add(8*time.Hour + time.Duration(random.IntN(240))*time.Minute)
			if i%3 == 0 && random.IntN(4) == 0 {
				step := work(logtest.Step{Comment: "@claude fix this", Model: OldModel}, 0.07)
				all = append(all, Run{repository, "claude.yml", "claude", "issue_comment", at, step})
			}
			if random.IntN(6) != 0 {
				continue
			}
			review := logtest.Step{
				Prompt: "Review this pull request.", Args: `--max-turns=60 --allowedTools "Bash(gh pr comment:*)"`,
				Pull: day + 1, Model: OldModel,
			}
			dollarsPerTurn := 0.09
			if day >= Days-30 {
				review.Model = NewModel
				dollarsPerTurn *= NewPrice
			}
			for push := range []int{1, 1, 1, 2, 2, 5}[random.IntN(6)] {
				pushed := at.Add(time.Duration(push) * time.Hour)
				all = append(all, Run{repository, "review.yml", "review", "pull_request", pushed, work(review, dollarsPerTurn)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Run) int { return a.At.Compare(b.At) })
	return all
}

// Logs is a folder with the log of each run, as audit --logs takes it. [os.CopyFS] writes it to a disk.
func Logs(all []Run) fstest.MapFS {
	folder := fstest.MapFS{}
	for i, run := range all {
		folder[fmt.Sprintf("%s/%s/%05d.txt", run.Repository, run.Workflow, i)] = &fstest.MapFile{Data: []byte(run.Log())}
	}
	return folder
}
