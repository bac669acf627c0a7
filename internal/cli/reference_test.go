package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/test/testbin"
)

// TestReferenceManual keeps docs/reference/commands.md the same as --help.
func TestReferenceManual(t *testing.T) {
	a := &app{stdout: io.Discard, stderr: io.Discard, getenv: func(string) string { return "" }}
	root := a.rootCommand()

	var index []string
	var sections strings.Builder
	var describe func(parent *cobra.Command)
	describe = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if !cmd.IsAvailableCommand() {
				continue
			}
			if cmd.Example == "" {
				t.Errorf("%s has no example", cmd.CommandPath())
			}
			name := strings.TrimPrefix(cmd.CommandPath(), "scopefit ")
			index = append(index, fmt.Sprintf("[`%s`](#%s)", name, strings.ReplaceAll(name, " ", "-")))
			fmt.Fprintf(&sections, "\n## %s\n\n```text\n%s\n```\n\n```sh\n%s\n```\n", name, helpText(cmd), unindent(cmd.Example))
			describe(cmd)
		}
	}
	describe(root)

	page := fmt.Sprintf("\nThe commands are %s.\n\nEvery command takes these flags:\n\n```text\n%s```\n%s",
		strings.Join(index, ", "), root.PersistentFlags().FlagUsagesWrapped(helpWidth), &sections)
	testbin.Generated(t, "docs/reference/commands.md", page, *update)
}

const helpWidth = 100

func helpText(cmd *cobra.Command) string {
	about := cmd.Long
	if about == "" {
		about = cmd.Short + "."
	}
	flags := cmd.NonInheritedFlags().FlagUsagesWrapped(helpWidth)
	return strings.TrimSpace(cmd.UseLine() + "\n\n" + strings.TrimSpace(about) + "\n\n" + flags)
}

func unindent(example string) string {
	return strings.TrimSpace(strings.ReplaceAll("\n"+example, "\n  ", "\n"))
}
