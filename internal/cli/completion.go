package cli

import (
	"errors"
	"strings"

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
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); strings.Join(args, " ") {
			case "bash":
				return outside(root.GenBashCompletionV2(a.stdout, true))
			case "zsh":
				return outside(root.GenZshCompletion(a.stdout))
			case "fish":
				return outside(root.GenFishCompletion(a.stdout, true))
			case "powershell":
				return outside(root.GenPowerShellCompletionWithDesc(a.stdout))
			}
			return errors.New("name one shell: use bash, zsh, fish or powershell")
		},
	}
}
