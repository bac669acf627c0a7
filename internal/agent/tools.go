package agent

import (
	"encoding/json"
	"slices"
	"strings"
)

// Tools are the permission rules of a run, such as Edit or Bash(git push:*).
type Tools struct {
	Allowed, Denied []string
	// Unseen says that more rules may come from a file or an expression that was not read.
	Unseen bool
}

// Tools gives the rules that the arguments set.
func (a Args) Tools() (t Tools) {
	for _, arg := range a.List() {
		switch arg.Flag {
		case "--allowedTools", "--allowed-tools":
			t.Allowed = append(t.Allowed, SplitTools(strings.Join(arg.Values, ","))...)
		case "--disallowedTools", "--disallowed-tools":
			t.Denied = append(t.Denied, SplitTools(strings.Join(arg.Values, ","))...)
		case "--dangerously-skip-permissions":
			t.Allowed = append(t.Allowed, allowedByMode("bypassPermissions")...)
		case "--permission-mode":
			t.Allowed = append(t.Allowed, allowedByMode(arg.Value())...)
		case "--settings":
			t = t.With(SettingsTools(arg.Value()))
		}
	}
	return t
}

// SettingsTools gives the rules in Claude Code's settings. Text that is no JSON, such as a path, leaves them unseen.
func SettingsTools(settings string) Tools {
	var s struct {
		Permissions struct {
			Allow, Deny []string
			DefaultMode string
		}
	}
	if strings.TrimSpace(settings) != "" && json.Unmarshal([]byte(settings), &s) != nil {
		return Tools{Unseen: true}
	}
	return Tools{Allowed: append(s.Permissions.Allow, allowedByMode(s.Permissions.DefaultMode)...), Denied: s.Permissions.Deny}
}

func allowedByMode(permissionMode string) []string {
	switch permissionMode {
	case "bypassPermissions", "auto":
		return []string{"Edit", "Write", "Bash"}
	case "acceptEdits":
		return []string{"Edit", "Write"}
	}
	return nil
}

// With joins the rules of two sources.
func (t Tools) With(other Tools) Tools {
	return Tools{slices.Concat(t.Allowed, other.Allowed), slices.Concat(t.Denied, other.Denied), t.Unseen || other.Unseen}
}

// Edit reports whether a rule lets the agent change files.
func (t Tools) Edit() bool {
	return t.allow("Edit", "MultiEdit", "Write", "NotebookEdit") || t.run("sed") || t.commitByAPI()
}

// Push reports whether a rule lets the agent commit or push.
func (t Tools) Push() bool {
	return t.run("git push") || t.run("git commit") || t.run("gh pr create") || t.commitByAPI()
}

// Builds reports whether a rule lets the shell run more than gh and git, as an agent that works on the code needs.
func (t Tools) Builds() bool {
	return slices.ContainsFunc(t.Allowed, func(rule string) bool {
		command, isBash := strings.CutPrefix(rule, "Bash(")
		return rule == "Bash" || isBash && !strings.HasPrefix(command, "gh ") && !strings.HasPrefix(command, "git ")
	})
}

func (t Tools) commitByAPI() bool {
	return t.allow("mcp__github__push_files", "mcp__github__create_or_update_file", "mcp__github_file_ops__commit_files")
}

// allow reports whether a rule names one of the tools, or its whole server, for any arguments or for some.
func (t Tools) allow(tools ...string) bool {
	return slices.ContainsFunc(t.Allowed, func(rule string) bool {
		name, _, _ := strings.Cut(rule, "(")
		prefix, wildcard := strings.CutSuffix(name, "*")
		return slices.ContainsFunc(tools, func(tool string) bool {
			named := tool == name || strings.HasPrefix(tool, name+"__") || wildcard && strings.HasPrefix(tool, prefix)
			return named && !slices.Contains(t.Denied, tool)
		})
	})
}

// run reports whether a rule lets the shell run some form of a command.
func (t Tools) run(command string) bool {
	return !slices.Contains(t.Denied, "Bash") && slices.ContainsFunc(t.Allowed, func(rule string) bool {
		pattern, isBash := strings.CutPrefix(rule, "Bash(")
		start, _, wildcard := strings.Cut(strings.TrimSuffix(pattern, ")"), "*")
		start = strings.TrimRight(start, ": ")
		return rule == "Bash" || rule == "*" ||
			isBash && (strings.HasPrefix(start, command) || wildcard && strings.HasPrefix(command, start))
	})
}

// OnlyRead reports whether the tools are all known, and plainly serve only to read and to comment.
func (t Tools) OnlyRead() bool {
	return len(t.Allowed) > 0 && !t.Unseen && !t.Edit() && !t.Push() && !t.Builds()
}
