package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/setup/scaffold/workflows"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// readJob takes the runner, and the keys of the job that its steps may rely on.
func (c *carry) readJob(w workflow.Workflow, job workflow.Job) {
	if runner, ok := c.move("runs-on", job.RunsOn.Text); ok && runner != "" && runner != "ubuntu-latest" {
		c.options.RunsOn = runner
		c.take("runs-on %s", runner)
	}
	var keys strings.Builder
	for _, key := range []string{"environment", "container", "services", "defaults"} {
		if moved, ok := c.move("the job's "+key, cmp.Or(job.YAML(key), w.YAML(key))); ok && moved != "" {
			keys.WriteString(moved)
			c.take("the job's %s", key)
		}
	}
	// The workflow's variables move into the job, so that the other new jobs do not get its secrets.
	env := slices.DeleteFunc(slices.Clone(w.Env), func(e workflow.Entry) bool { return job.Env.Has(e.Key) })
	for i, variable := range c.settings("environment variable", append(env, job.Env...)) {
		if i == 0 {
			keys.WriteString("env:\n")
		}
		fmt.Fprintf(&keys, "  %s: %s\n", variable.Name, strconv.Quote(variable.Value))
	}
	c.options.JobSettings = keys.String()
	c.readPermissions(job.Permissions)
}

// readPermissions keeps the job's further scopes, such as actions for the logs of CI, for reading.
func (c *carry) readPermissions(permissions workflow.Permissions) {
	for _, scope := range permissions.Scopes {
		if scope.Text == "none" || !scopeName().MatchString(scope.Key) || slices.Contains([]string{"contents", "id-token", "issues", "pull-requests"}, scope.Key) {
			continue
		}
		c.options.Reads = append(c.options.Reads, scope.Key)
		c.take("permission %s: read", scope.Key)
		if scope.Text == "write" {
			c.leave("permission %s: write; if the agent needs that, grant it in the job implement", scope.Key)
		}
	}
}

// readCheckout keeps what is checked out, but not whose credentials stay in the checkout.
func (c *carry) readCheckout(step workflow.Step) {
	if _, ref := step.Action(); !majorTag().MatchString(ref) && !c.options.Pinned {
		c.leave("actions/checkout@%s: the new workflow uses a moving tag; pin that again if you pin actions", ref)
	}
	for _, option := range step.With {
		switch key := strings.ToLower(option.Key); key {
		case "submodules", "lfs", "sparse-checkout", "sparse-checkout-cone-mode", "fetch-depth":
			if key != "fetch-depth" || option.Text != "1" {
				others := slices.DeleteFunc(c.options.Checkout, func(s workflows.Setting) bool { return s.Name == option.Key })
				c.options.Checkout = slices.Concat(others, c.settings("checkout option", workflow.Mapping{option}))
			}
		case "ssh-key", "token":
			c.leave("checkout option %s: it would let a read-only run push", key)
		case "persist-credentials":
			c.leave("checkout option %s: the job's token stays in the checkout", key)
		default:
			if !c.ours() {
				c.leave("checkout option %s: scopefit chooses what is checked out, and how", key)
			}
		}
	}
}

// readSteps takes the set-up steps: those before the agent, less the ones that
// the new workflow has its own of.
func (c *carry) readSteps(job workflow.Job, agent workflow.Step) {
	var setup, signIn strings.Builder
	at := slices.IndexFunc(job.Steps, agent.Is)
	needed := neededBySetup(job.Steps[:at])
	signsIn := signInSteps(job.Steps[:at], agent)
	for i, step := range job.Steps {
		what := fmt.Sprintf("step %q", text.Truncate(strings.TrimSpace(cmp.Or(step.Name, step.Uses.Text, step.Run.Text)), 50))
		action, _ := step.Action()
		switch {
		case i == at:
		case step.Scopefit() != "":
			c.readPrepare(step)
		case i > at:
			if !c.ours() {
				c.leave("%s: it comes after the agent", what)
			}
		case strings.EqualFold(action, "actions/checkout") && !step.With.Has("path"):
			c.readCheckout(step)
		case switchesBranch(step):
			c.leave("%s: scopefit chooses the branch, and never checks out a fork", what)
		case strings.Contains(action, "github-app-token") && !needed[step.ID]: // it would bring a write token into read-only runs
			c.leave("%s: the agent uses the job's own token", what)
		default:
			if moved, ok := c.move(what, c.admit(step).YAML()); ok {
				setup.WriteString(listItem(moved))
				if c.options.IDToken && !signsIn[i] {
					c.take("%s, except into read-only runs: with id-token: write, it could get a token that pushes", what)
				} else {
					signIn.WriteString(listItem(moved))
					c.take("%s", what)
				}
			} else {
				c.withdraw(step)
				if step.SignsInWithOIDC() || step.With.Has("aws-access-key-id") || step.With.Has("credentials_json") || step.With.Has("creds") {
					c.lostSignIn = what
				}
			}
		}
	}
	c.options.Setup = setup.String()
	c.options.SignIn = signIn.String()
}

// listItem turns a YAML mapping into an item of a list.
func listItem(mapping string) string {
	var item strings.Builder
	prefix := "- "
	for line := range strings.Lines(mapping) {
		if opensWithComment := prefix == "- " && line[0] == '#'; line != "\n" && !opensWithComment {
			item.WriteString(prefix)
			prefix = "  "
		}
		item.WriteString(line)
	}
	return item.String()
}

// readPrepare takes the agent's settings from one of scopefit's own workflows,
// for a move from one shape to the other.
func (c *carry) readPrepare(step workflow.Step) {
	if step.Scopefit() == "prepare" {
		c.options.Model = step.With.Get("model").Text
		c.options.Tools = agent.SplitTools(step.With.Get("allowed_tools").Text)
		c.options.TestCommand = step.With.Get("test_command").Text
		c.readArgs(step.With.Get("claude_args").Args())
	}
}

// neededBySetup returns the ids of the steps that a set-up step refers to.
func neededBySetup(setup []workflow.Step) map[string]bool {
	needed := map[string]bool{}
	for _, step := range setup {
		if !strings.HasPrefix(step.Uses.Text, "actions/checkout") {
			for _, after := range strings.Split(step.YAML(), "steps.")[1:] {
				id, _, _ := strings.Cut(after, ".")
				needed[id] = true
			}
		}
	}
	return needed
}

// switchesBranch reports whether a step checks out the pull request or another
// branch. Carried over, it would let the steps after it run a fork's code.
func switchesBranch(step workflow.Step) bool {
	return checkoutCommand().MatchString(step.Run.Text) || strings.Contains(step.With.Get("ref").Text, "pull")
}

var (
	checkoutCommand = text.Pattern(`\b(gh pr checkout|git (checkout|switch))\b`)
	majorTag        = text.Pattern(`^v\d+$`)
	scopeName       = text.Pattern(`^[a-z][a-z-]*$`)
)
