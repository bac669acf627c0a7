package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch scopefit answer sample webhooks; needs no credentials or network",
		Long: `Demo starts the real server on a temporary database, with a simulated GitHub,
and sends it sample webhooks: a small request, an oversized issue and a pull
request that adds a large spec. It prints what came of each. On a terminal it
then keeps the server's dashboard open until you press Ctrl-C.

It uses the default config, reads no credentials, listens only on 127.0.0.1,
and deletes its database when it ends.`,
		Example: "  scopefit demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.configFile != "" || a.profile != "" {
				return errors.New("the demo always uses the default config; to try another, use 'scopefit replay'")
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			return outside(a.demo(ctx))
		},
	}
}

func (a *app) demo(ctx context.Context) error {
	d, err := demo.Start(ctx)
	if err != nil {
		return err
	}
	report, err := d.SendSamples(ctx)
	if err != nil {
		return errors.Join(err, d.Close())
	}
	if !isTerminal(a.stdout) {
		err := d.Close() // first, because writing to a closed pipe ends the process
		fmt.Fprint(a.stdout, report.Terminal())
		return err
	}
	fmt.Fprintf(a.stdout, "%s\nThe dashboard is at %s until you press Ctrl-C.\n", report.Terminal(), d.DashboardURL)
	<-ctx.Done()
	return d.Close()
}
