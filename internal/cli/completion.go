package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// completionCommand takes the place of cobra's own, which answers a shell it
// does not know with its help and exit status 0.
func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a shell's completion script",
		Example: `  source <(scopefit completion bash)
  scopefit completion zsh > "${fpath[1]}/_scopefit"
  scopefit completion fish > ~/.config/fish/completions/scopefit.fish`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); args[0] {
			case "bash":
				return outside(root.GenBashCompletionV2(a.stdout, true))
			case "zsh":
				return outside(root.GenZshCompletion(a.stdout))
			case "fish":
				return outside(root.GenFishCompletion(a.stdout, true))
			case "powershell":
				return outside(root.GenPowerShellCompletionWithDesc(a.stdout))
			}
			return fmt.Errorf("no completion for %q; use bash, zsh, fish or powershell", args[0])
		},
	}
}
