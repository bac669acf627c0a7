package scaffold

import (
	"cmp"
	_ "embed" // for the starter config
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/setup/scaffold/workflows"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

//go:embed starter.yml
var starterConfig string

// starterBudgetUSD is the one limit in which a new config differs from the
// defaults. It is a guard against a runaway run, not a fitted figure.
const starterBudgetUSD = 25

// Options are the user's choices for [Plan.AddGitHub].
type Options struct {
	Action      string // OWNER/REPO@REF, or a path that starts with ./
	Dispatched  bool   // the workflow that a server starts, not the no-server set
	Repo        string // OWNER/NAME, if known
	App         string // slug of the server's App
	TestCommand string
	// EnterpriseServer writes workflows that GitHub Enterprise Server accepts.
	EnterpriseServer bool
	// Config is the repository's config, or the defaults if it has none.
	Config config.Config
}

// AddGitHub plans the workflows and the config.
func (p *Plan) AddGitHub(repo fs.FS, o Options) error {
	if err := o.validate(); err != nil {
		return err
	}
	loaded := workflow.Load(repo, o.Repo)
	if err := loaded.CheckPin(o.Action); err != nil {
		return err
	}
	existing, broken := loaded.Files()
	existing = slices.DeleteFunc(existing, func(w workflow.Workflow) bool { return path.Dir(w.Path) != workflow.Dir })
	cfg := o.Config
	agentPath := workflow.Dir + "/scopefit.yml"
	if o.Dispatched {
		agentPath = cfg.WorkflowPath()
	}
	others := slices.DeleteFunc(existing, func(w workflow.Workflow) bool { return w.Path == agentPath })
	old := carryOver(others, cfg.Trigger.Phrase, o.Dispatched, loaded.PinsActions())
	if slices.ContainsFunc(others, func(w workflow.Workflow) bool { return w.Path == old.from && w.NotUTF8 }) {
		return fmt.Errorf("%s: %w", old.from, text.ErrNotUTF8)
	}

	starter := old.apply(cfg)
	configFile, err := planConfig(repo, starter, o)
	if err != nil {
		return err
	}
	if configFile.Change == setup.Create {
		cfg = starter
		for _, input := range old.triggers {
			old.take("input %s, into the config", input.Key)
		}
	} else if starter.Trigger.Phrase != cfg.Trigger.Phrase || starter.Trigger.Label != cfg.Trigger.Label || starter.Trigger.Assignee != cfg.Trigger.Assignee {
		old.leave("the trigger's phrase, label and assignee: those of %s count", config.Path)
	}
	if configFile.Change == setup.Keep && old.budgetUSD > 0 && old.budgetUSD != cfg.Limits.MaxBudgetUSD {
		old.leave("argument --max-budget-usd: set limits.max_budget_usd in %s", config.Path)
	}

	settings := old.options
	settings.Action, settings.Dispatched, settings.Phrase = o.Action, o.Dispatched, cfg.Trigger.Phrase
	settings.EnterpriseServer = o.EnterpriseServer
	settings.TestCommand = cmp.Or(o.TestCommand, settings.TestCommand, detectTestCommand(repo))
	if o.App != "" {
		settings.AllowedBots = []string{strings.TrimSuffix(o.App, "[bot]")}
	}
	rendered, err := workflows.Render(settings)
	if err != nil {
		return err
	}
	rendered[0].Path = agentPath

	agentFile := len(p.Files)
	for _, file := range rendered {
		p.Files = append(p.Files, newFile(repo, file.Path, string(file.Content)))
	}
	p.Files = append(p.Files, configFile)
	p.After = worstCase(cfg)
	p.Next = slices.Concat(suggestAdopt(loaded), p.Next, removals(others, cfg.Trigger.Phrase, o.Dispatched))
	if p.Files[agentFile].Change == setup.Keep {
		return nil
	}
	p.From, p.Before = old.from, old.turnLimit
	p.Carried = append(p.Carried, old.carried...)
	p.NotCarried = append(p.NotCarried, old.notCarried...)
	for _, unread := range broken {
		p.NotCarried = append(p.NotCarried, "anything in "+workflow.Error(unread).Error())
	}
	if old.from != "" {
		written, err := workflow.Parse(agentPath, rendered[0].Content)
		if err != nil {
			return fmt.Errorf("a value of %s does not fit the new workflow: %w", old.from, err)
		}
		p.Widened = append(p.Widened, widenings(old.source, written)...)
	}
	if old.lostSignIn != "" {
		p.Next = append(p.Next, fmt.Sprintf("Put the %s back before prepare in %s: without it the agent has no credentials.", old.lostSignIn, agentPath))
	}
	p.Next = append(p.Next, nextSteps(o, old.signsIn, settings.TestCommand)...)
	return nil
}

// CheckAction rejects what a step cannot use.
func CheckAction(action string) error {
	if !regexp.MustCompile(`^([\w.-]+/[\w./-]+@[\w./+-]+|\./[\w./-]*)$`).MatchString(action) {
		return fmt.Errorf("--action %q is not OWNER/REPO@REF; name your copy of scopefit, such as acme/scopefit@v1.0.0", action)
	}
	return nil
}

func (o Options) validate() error {
	if err := CheckAction(o.Action); err != nil {
		return err
	}
	if !regexp.MustCompile(`^([\w-]+(\[bot\])?)?$`).MatchString(o.App) {
		return fmt.Errorf("--app %q is not a slug; give the last part of the App's address, such as acme-scopefit", o.App)
	}
	return nil
}

func planConfig(repo fs.FS, cfg config.Config, o Options) (File, error) {
	view := struct {
		config.Config
		Dispatched bool
		Schema     string
	}{Config: cfg, Dispatched: o.Dispatched}
	if name, ref, ok := strings.Cut(o.Action, "@"); ok && strings.Count(name, "/") == 1 && o.Action != workflow.UnnamedAction {
		view.Schema = "https://raw.githubusercontent.com/" + name + "/" + ref + "/docs/scopefit.schema.json"
	}
	var out strings.Builder
	if err := template.Must(template.New("").Parse(starterConfig)).Execute(&out, view); err != nil {
		return File{}, err
	}
	if _, err := config.Parse(config.Path, []byte(out.String())); err != nil {
		return File{}, fmt.Errorf("a value of the existing workflow does not fit the config: %w", err)
	}
	return newFile(repo, config.Path, out.String()), nil
}

func worstCase(cfg config.Config) string {
	turns, limits := policy.Ceiling(cfg).MaxTurns, cfg.Limits
	run := fmt.Sprintf("a cap sized for each request; at worst %d turns a run, extension included", turns)
	if limits.MaxBudgetUSD > 0 {
		run += fmt.Sprintf(", or about $%.2f", limits.MaxBudgetUSD)
	}
	if limits.RunsPerRepo == 0 {
		return run + "; any number of runs a day"
	}
	return fmt.Sprintf("%s; at most %s a day", run, text.Count(limits.RunsPerRepo, "run"))
}

// removals says what must go so that a mention is not answered twice.
func removals(others []workflow.Workflow, phrase string, dispatched bool) (steps []string) {
	for _, w := range others {
		_, line := w.Answerer(phrase)
		switch {
		case line > 0:
			steps = append(steps, fmt.Sprintf("%s: it also answers %s, and nothing should run twice.", w.Removal(phrase), phrase))
		case w.Suspect().Line > 0:
			steps = append(steps, fmt.Sprintf("If %s answers %s, remove the job that calls it from %s: nothing should run twice.", w.Suspect().Text, phrase, w.Path))
		case dispatched && w.Runs("check") > 0:
			steps = append(steps, fmt.Sprintf("With a server, delete %s: the server checks specs itself.", w.Path))
		case !dispatched && w.Runs("accept") > 0:
			steps = append(steps, fmt.Sprintf("Delete %s and stop the server: they also answer %s.", w.Path, phrase))
		}
	}
	return steps
}

func nextSteps(o Options, signsIn bool, testCommand string) (steps []string) {
	if o.Action == workflow.UnnamedAction {
		steps = append(steps, fmt.Sprintf("Replace %s in the workflows with your copy of scopefit; --action OWNER/REPO@REF names it from the start.", o.Action))
	} else {
		steps = append(steps, fmt.Sprintf("See that %s is your copy of scopefit, and that this repository may use it.", o.Action))
	}
	if !signsIn {
		steps = append(steps, "Add the repository secret ANTHROPIC_API_KEY.")
	}
	if testCommand == "" {
		steps = append(steps, "Set test_command on the prepare step, so that the agent may run your tests; --test-command sets it from the start.")
	} else {
		steps = append(steps, fmt.Sprintf("The agent may run %q; see that the steps before prepare install what that needs.", testCommand))
	}
	if o.Dispatched && o.App == "" {
		steps = append(steps, `Put your App's slug in allowed_bots, unless it is "scopefit"; --app SLUG names it from the start.`)
	}
	if !o.Dispatched {
		steps = append(steps, "Optional: for a better oversize label, add 'size_model: claude-haiku-4-5' and "+
			"'anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}' to the size step; that model then reads new issues.")
	}
	return append(steps,
		"Allow GitHub Actions to create pull requests (Settings, Actions, General); otherwise a run ends in a compare link.",
		"Run 'scopefit doctor', then push to the default branch.")
}
