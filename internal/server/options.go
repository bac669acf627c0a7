package server

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

// MinRetention keeps a request for as long as a monthly budget counts it, which is longer than its key is needed.
const MinRetention = 32 * 24 * time.Hour

// Options configure a server. Errors name them by their environment variables.
type Options struct {
	Addr           string
	Secret         string
	PreviousSecret string // also accepted, while the secret is being changed

	AdminAddr  string
	AdminToken string
	AdminHosts []string // the names by which the admin address may be reached

	GitHub          github.Options
	WritesPerMinute int // 0 for no pacing

	Database  string
	Retention time.Duration

	ReconcileEvery time.Duration // the pause between looks at an issue that has a request under way

	// Bot holds the settings of the bot. Each event gets a copy, with its own GitHub, Memory and Log.
	Bot bot.Bot

	// Listening, if set, is told the two addresses once they take connections.
	Listening func(addr, adminAddr string)
	// Offline, if set, takes the place of GitHub, so that no credentials are needed and no call leaves the process.
	// It calls handle with a stand-in for the event's repository, and returns its error.
	Offline func(e event.Event, handle func(bot.GitHub) error) error
}

func (o Options) check() error {
	for name, addr := range map[string]string{"SCOPEFIT_ADDR": o.Addr, "SCOPEFIT_ADMIN_ADDR": o.AdminAddr} {
		if _, _, err := net.SplitHostPort(addr); err != nil {
			return fmt.Errorf("%s is %q: write it as HOST:PORT, such as 127.0.0.1:8080", name, addr)
		}
	}
	switch {
	case strings.TrimSpace(o.Secret) == "":
		return errors.New("SCOPEFIT_WEBHOOK_SECRET is not set: " +
			"give it the secret of the App or webhook, without which anyone could start runs")
	case o.Offline == nil && o.GitHub.Token == "" && o.GitHub.AppID == 0 && len(o.GitHub.PrivateKey) == 0:
		return errors.New("there are no GitHub credentials: " +
			"set SCOPEFIT_APP_ID with SCOPEFIT_PRIVATE_KEY_FILE ('scopefit create-app' makes both), or SCOPEFIT_GITHUB_TOKEN")
	case !isLoopback(hostOf(o.AdminAddr)) && o.AdminToken == "":
		return fmt.Errorf("the admin address %s can be reached from other machines: "+
			"set SCOPEFIT_ADMIN_TOKEN, or keep it on 127.0.0.1", o.AdminAddr)
	case o.WritesPerMinute < 0:
		return errors.New("SCOPEFIT_WRITES_PER_MINUTE is negative: give a limit, or 0 for none")
	case o.Bot.DispatchWait <= 0:
		return errors.New("SCOPEFIT_DISPATCH_WAIT must be more than 0, such as 2m")
	case o.ReconcileEvery <= 0:
		return errors.New("SCOPEFIT_RECONCILE_EVERY must be more than 0, such as 1m")
	case o.Retention < MinRetention:
		return fmt.Errorf("SCOPEFIT_RETENTION_DAYS must be at least %.0f, "+
			"because a monthly budget counts the requests of a month", MinRetention.Hours()/24)
	}
	return nil
}
