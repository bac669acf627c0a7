package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/scopefit/scopefit/internal/text"
)

// Runs holds the top-level keys about running and finished runs.
type Runs struct {
	Ledger Ledger `yaml:"ledger" enum:"on,off" doc:"Whether to record each run on the branch scopefit/ledger. Learned caps and the count of spending come from that record."`
	Record Record `yaml:"record" doc:"How a finished run is judged and priced, and whether it gets another attempt."`
	Loops  Loops  `yaml:"loops" doc:"When an agent counts as stuck in a loop, both during a run and after it."`
	Hook   Hook   `yaml:"hook" doc:"What the Claude Code hook says, and when."`
}

// Ledger is "on" or "off".
type Ledger string

// Enabled reports whether the repository's ledger is read and written.
func (l Ledger) Enabled() bool { return l != "off" }

// Record says how a finished run is judged.
type Record struct {
	Requester     bool          `yaml:"requester" doc:"Whether the ledger names who asked for each run. The ledger is as public as the repository."`
	Extension     float64       `yaml:"extension" min:"0" max:"2" doc:"A run that reaches its cap may be resumed once, with this share of the cap as extra turns; 0 turns that off."`
	MaxAttempts   int           `yaml:"max_attempts" min:"1" max:"10" doc:"The most attempts at one run, counting the first. The workflows from init never make more than two."`
	Backoff       time.Duration `yaml:"backoff" doc:"How long to wait before the first retry. The wait doubles with each further retry."`
	DenialShare   float64       `yaml:"denial_share" min:"0.01" max:"1" doc:"A run gets no extra turns if it has this many denied tool calls per turn, since it lacks tools and not turns."`
	PassingErrors Patterns      `yaml:"passing_errors" doc:"Regular expressions for temporary errors, after which the run is retried."`
	LastingErrors Patterns      `yaml:"lasting_errors" doc:"Regular expressions for errors that are never retried, even if passing_errors matches too."`
	TestCommands  Patterns      `yaml:"test_commands" doc:"Regular expressions for shell commands that run tests."`
	TestFailures  Patterns      `yaml:"test_failures" doc:"Regular expressions for the output of failed tests. They matter when a pipe hides the exit status."`
	Prices        Prices        `yaml:"prices" doc:"Dollars per million tokens, by model. A price that you state wins over the cost that Claude Code reports."`
}

// A Price is dollars per million tokens.
type Price struct {
	At Place // zero for a list price that is built in

	Input      float64 `yaml:"input" min:"0" doc:"Input tokens."`
	Output     float64 `yaml:"output" min:"0" doc:"Output tokens."`
	CacheRead  float64 `yaml:"cache_read" min:"0" doc:"Tokens read from the cache."`
	CacheWrite float64 `yaml:"cache_write" min:"0" doc:"Tokens written to the cache for five minutes; for an hour they cost twice the input."`
}

// Stated reports whether a config file gives the price.
func (p Price) Stated() bool { return p.At != Place{} }

func listPrice(input, output, cacheRead, cacheWrite float64) Price {
	return Price{Input: input, Output: output, CacheRead: cacheRead, CacheWrite: cacheWrite}
}

// Loops holds the thresholds of the loop detector.
type Loops struct {
	Repeats  int      `yaml:"repeats" min:"2" max:"20" doc:"It is a loop when one tool call gives the same result this many times: in a row, or failing with no edit in between."`
	Cycles   int      `yaml:"cycles" min:"2" max:"10" doc:"It is a loop when a sequence of tool calls repeats this many times with the same results."`
	Stuck    int      `yaml:"stuck" min:"2" max:"20" doc:"It is a loop when one tool call fails in the same way this many times, despite edits or with a temporary error."`
	Undos    int      `yaml:"undos" min:"1" max:"10" doc:"It is a loop when one edit is undone this many times."`
	MaxSteps int      `yaml:"max_steps" min:"0" doc:"It is a loop when one attempt makes more tool calls than this; 0 for no limit."`
	Recovery int      `yaml:"recovery" min:"1" doc:"A run has left a loop after this many tool calls outside it."`
	Polling  Patterns `yaml:"polling" doc:"Regular expressions for tool names and shell commands that wait for something. Repeating these is no loop."`
	Pending  Patterns `yaml:"pending" doc:"Regular expressions for short results that mean 'not ready yet'. Asking again after one is no loop."`
}

// Hook says what the Claude Code hook tells the agent.
type Hook struct {
	Reminders  []int    `yaml:"reminders" min:"1" max:"99" doc:"The agent is told how many turns are left at these percentages of its cap. The last reminder asks it to commit and report."`
	LoopGrace  int      `yaml:"loop_grace" min:"0" doc:"A run that goes on looping for this many turns after the warning is stopped; 0 never stops it."`
	QuietBelow int      `yaml:"quiet_below" min:"0" doc:"The hook says nothing about a spec that fits and has fewer characters than this."`
	Planning   Patterns `yaml:"planning" doc:"Regular expressions for prompts that ask for a plan or a spec."`
}

// Patterns are regular expressions in RE2 syntax. They ignore letter case.
type Patterns []string

func (ps Patterns) check(key string) error {
	for _, p := range ps {
		if _, err := regexp.Compile(p); err != nil {
			return keyError{key, fmt.Errorf("%q is not a regular expression: %s", text.Truncate(p, 60), text.Truncate(err.Error(), 100))}
		}
	}
	return nil
}

func (r Record) validate() error {
	if r.Backoff > 10*time.Minute {
		return keyError{"backoff", errors.New("give a duration of at most 10m")}
	}
	return cmp.Or(
		r.PassingErrors.check("passing_errors"),
		r.LastingErrors.check("lasting_errors"),
		r.TestCommands.check("test_commands"),
		r.TestFailures.check("test_failures"),
	)
}

func (l Loops) validate() error {
	return cmp.Or(l.Polling.check("polling"), l.Pending.check("pending"))
}

func (h Hook) validate() error { return h.Planning.check("planning") }

func defaultRuns() Runs {
	return Runs{Ledger: "on", Record: defaultRecord(), Loops: defaultLoops(), Hook: defaultHook()}
}

func defaultRecord() Record {
	return Record{
		Extension:   0.5,
		MaxAttempts: 2,
		Backoff:     30 * time.Second,
		DenialShare: DenialShare,
		PassingErrors: Patterns{
			`\b(error|status|code|http\S*)\W{1,3}(408|429|5\d\d)\b`,
			`overloaded|rate.?limit|too many requests|internal server error|bad gateway|(service|temporarily) unavailable|temporary failure|try again (later|in)`,
			`timed out|(gateway|connection|request|handshake|i/o) time-?out|deadline exceeded`,
			`\b(econnreset|econnrefused|etimedout|enotfound|eai_again|epipe)\b`,
			`connection (error|reset|refused|closed|lost)|(unable to|failed to|could not) (connect|resolve host)|network (error|is unreachable)|socket hang up|fetch failed`,
		},
		LastingErrors: Patterns{
			`\b(error|status|code|http\S*)\W{1,3}(400|401|402|403|404|413|422)\b`,
			`invalid (x-)?api.key|unauthorized|authentication.(failed|error)|credit balance|prompt is too long|gh auth login`,
			`permission denied|command not found|no such file|does not exist|syntax ?error`,
		},
		TestCommands: Patterns{
			`^(pytest|py\.test|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|pest|ctest|bats|gotestsum|ginkgo|unittest|prove)\b`,
			`^(go|cargo|npm|pnpm|yarn|bun|deno|dotnet|swift|mix|dart|flutter|zig|make|just|task|rake|rails|composer|bazel|sbt|mvnw?|gradlew?|stack|cabal|nx|turbo|hatch|playwright|xcodebuild|php|manage\.py|node)( \S+)*? (\S*:|--)?(tests?|nextest|t)([:_-]\S*)?( |$)`,
			`^((make|just|gradlew?) (check|ci)|mvnw? .*(verify|install|package)|gh pr checks|cypress run)\b`,
			`^(\S*[_.-])?(run)?(tests?|spec)([_.-]\S*)?\.(sh|bash|py|js|mjs|ts|rb|ps1)\b`,
		},
		TestFailures: Patterns{
			`(?-i)^\W*(FAIL|FAILED|not ok)\b|BUILD FAIL|test result: FAILED`,
			`\b[1-9]\d* (tests? )?(failed|failing|failures?)( in | out of |$| *[^\w ]| +\d)|\b[1-9]\d* errors? in \d`,
			`(failures|failed|errors)(: +|=)[1-9]|^\W+fail [1-9]`,
		},
		// List prices, as built into Claude Code 2.1.358 or as real runs were charged.
		Prices: Prices{
			"claude-fable-5-2":  listPrice(8, 40, 0.20, 10),
			"claude-opus-5-6":   listPrice(4, 20, 0.20, 5),
			"claude-opus-5-5":   listPrice(4, 20, 0.20, 5),
			"claude-opus-5":     listPrice(5, 25, 0.50, 6.25),
			"claude-opus-4-8":   listPrice(5, 25, 0.50, 6.25),
			"claude-opus-4-7":   listPrice(5, 25, 0.50, 6.25),
			"claude-opus-4-6":   listPrice(5, 25, 0.50, 6.25),
			"claude-opus-4-5":   listPrice(5, 25, 0.50, 6.25),
			"claude-sonnet-5-6": listPrice(2, 10, 0.10, 2.50),
			"claude-sonnet-5-5": listPrice(2, 10, 0.10, 2.50),
			"claude-sonnet-5":   listPrice(2, 10, 0.20, 2.50),
			"claude-sonnet-4-6": listPrice(3, 15, 0.30, 3.75),
			"claude-sonnet-4-5": listPrice(3, 15, 0.30, 3.75),
			"claude-haiku-5-5":  listPrice(0.10, 0.50, 0.01, 0.125),
			"claude-haiku-4-5":  listPrice(1, 5, 0.10, 1.25),
		},
	}
}

func defaultLoops() Loops {
	return Loops{
		Repeats: 4, Cycles: 3, Stuck: 5, Undos: 2, MaxSteps: 500, Recovery: 10,
		Polling: Patterns{
			`^(BashOutput|TaskOutput|AgentOutput|Monitor|ScheduleWakeup|mcp__\S*(status|wait|poll|workflow_run|check_run)\S*)$`,
			`^(sleep|start-sleep|wait|watch|pgrep|ps|pg_isready|nc -z)\b`,
			`^(gh (run (view|watch|list)|pr checks|api \S*(runs|status))|glab ci|kubectl (get|wait|rollout status|logs)|docker (compose )?(ps|inspect|logs)|systemctl (status|is-active))\b`,
			`^(curl|wget) .*(health|ready|status|ping|/jobs?/)|^tail .*\.(log|out|output)\b`,
		},
		Pending: Patterns{
			`\b(pending|queued|in the queue|running for|not (yet )?(ready|done|finished)|still \w+ing)\b|in.progress\b|^\W*waiting\b`,
			`(^|:|\bis )[^\w.]*(running|starting|building|deploying|provisioning|processing)\W*$|(status|state|phase)\W+(running|starting|building|waiting)\b`,
		},
	}
}

func defaultHook() Hook {
	return Hook{
		Reminders:  []int{50, 75, 90},
		LoopGrace:  3,
		QuietBelow: 5000,
		Planning: Patterns{
			`\b(write|draft|create|prepare|make|need|want|start)( up| out| me| us)? (an?|the|some) ([\w-]+ ){0,2}(specs?|specifications?|prd|rfc|design docs?)( (for|of|on|about|that|to|covering|describing)\b|[.,:;!?]|$)`,
			`\b(let['’]?s|let us|help (me|us)( to)?) (plan|design|architect|spec)\b`,
			`\b(write|draft|create|make|come up with) (an?|the) ([\w-]+ )?plan (for|to)\b`,
			`\b(brainstorm(ing)?|design doc(ument)?|implementation plan)\b`,
			`^/([\w-]+[:.])?(plan|planning|specify|spec|propose|proposal|brainstorm(ing)?|(write|writing|create)-(plans?|specs?))(\s|$)`,
		},
	}
}

// DenialShare is the denied calls for each turn from which denials have held a run back.
// One real review failed with 12 denials in 30 turns, and another finished with 2 in 19.
const DenialShare = 0.33
