// Package servertest runs "scopefit serve" as a process of its own against the fake GitHub, for
// tests and load runs.
package servertest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// Secret is the webhook secret of a server that is given [Env].
const Secret = "a secret for tests"

// Patience is how long [Await] waits. It is generous, so that a busy machine fails no test.
const Patience = 3 * time.Minute

// Env is the whole environment of a server that is the fake's App, on free loopback ports and
// without pacing. Settings that are appended to it win.
func Env(gh *githubtest.Server, database string) []string {
	return []string{
		"SCOPEFIT_ADDR=127.0.0.1:0",
		"SCOPEFIT_ADMIN_ADDR=127.0.0.1:0",
		"SCOPEFIT_DB=" + database,
		"SCOPEFIT_WEBHOOK_SECRET=" + Secret,
		"SCOPEFIT_GITHUB_API_URL=" + gh.URL,
		"SCOPEFIT_APP_ID=" + strconv.Itoa(githubtest.AppID),
		"SCOPEFIT_PRIVATE_KEY=" + string(githubtest.PrivateKey()),
		"SCOPEFIT_WRITES_PER_MINUTE=0",
	}
}

// A Process is a running receiver of webhooks.
type Process struct {
	URL, AdminURL string
	PID           int

	cmd     *exec.Cmd
	logFile string
	exited  chan struct{}
}

// Start runs a command with nothing but env, and waits for the JSON log line that gives its "addr".
// The log is a file in dir. The caller must [Process.Kill] it.
func Start(dir string, env []string, command ...string) (*Process, error) {
	log, err := os.CreateTemp(dir, "*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &Process{cmd: exec.Command(command[0], command[1:]...), logFile: log.Name(), exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = dir, env, log, log
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.PID = p.cmd.Process.Pid
	go func() {
		_ = p.cmd.Wait() // The status is in ProcessState.
		close(p.exited)
	}()
	if !Await(func() bool { return p.listening() || p.hasExited() }) || p.URL == "" {
		p.Kill()
		return nil, fmt.Errorf("%s did not start:\n%s", command[0], p.Log())
	}
	return p, nil
}

func (p *Process) listening() bool {
	for line := range strings.Lines(p.Log()) {
		var said struct {
			Addr  string `json:"addr"`
			Admin string `json:"admin_addr"`
		}
		if json.Unmarshal([]byte(line), &said) == nil && said.Addr != "" {
			p.URL = "http://" + said.Addr
			if said.Admin != "" {
				p.AdminURL = "http://" + said.Admin
			}
			return true
		}
	}
	return false
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Log is all that the process has written.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.logFile) // A log that has gone is empty.
	return string(log)
}

// Kill is kill -9. It returns once the process has gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have gone already.
	<-p.exited
}

// Stop asks the process to shut down, and returns its exit status.
func (p *Process) Stop() int {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // It may have gone already.
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// Metric returns one series, named as /metrics writes it, or -1 if it is not there.
func (p *Process) Metric(series string) float64 {
	resp, err := http.Get(p.AdminURL + "/metrics")
	if err != nil {
		return -1
	}
	defer resp.Body.Close()
	page, _ := io.ReadAll(resp.Body) // A page that is cut short lacks the series.
	for line := range bytes.Lines(page) {
		if digits, ok := strings.CutPrefix(string(line), series+" "); ok {
			if value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64); err == nil {
				return value
			}
		}
	}
	return -1
}

// Idle reports whether all that was acknowledged, by any replica, has been worked off.
func (p *Process) Idle() bool { return p.Metric("scopefit_queue_depth") == 0 }

// Await polls until the condition holds, and reports whether it did within [Patience].
func Await(condition func() bool) bool {
	pause := 5 * time.Millisecond
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); time.Sleep(pause) {
		if condition() {
			return true
		}
		pause = min(2*pause, 200*time.Millisecond)
	}
	return false
}
