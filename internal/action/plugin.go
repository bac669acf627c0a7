package action

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/job"
)

const (
	pluginManifest = `{"name":"scopefit-turns","description":"Tells the agent how many turns are left."}`
	pluginHooks    = `{"hooks":{"PostToolBatch":[{"hooks":[{"type":"command","command":%s,"timeout":20}]}]}}`
	noReminders    = "The agent will not be told how many turns are left"
	briefFile      = "brief.json"
)

// writePlugin makes a Claude Code plugin that runs this binary after each round
// of tool calls. Unlike --settings, it takes the place of nothing of the user's.
// Each agent step has a folder of its own, and so its own count of turns.
func (s *step) writePlugin(brief agent.Brief) (dir string, err error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	if dir, err = s.tempFile(""); err != nil {
		return "", err
	}
	if dir, err = os.MkdirTemp(dir, "plugin-"); err != nil {
		return "", err
	}
	dir = filepath.ToSlash(dir)
	// Neither a string nor a brief can fail to encode. A crash exits 2, which would stop the run.
	command, _ := json.Marshal(fmt.Sprintf("%s=%s %s hook || true",
		agent.BriefVariable, agent.Quote(dir+"/"+briefFile), agent.Quote(filepath.ToSlash(binary))))
	content, _ := json.Marshal(brief)
	write := func(name string, content []byte) error {
		path := filepath.Join(dir, name)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
	}
	if err := errors.Join(
		write(".claude-plugin/plugin.json", []byte(pluginManifest)),
		write("hooks/hooks.json", fmt.Appendf(nil, pluginHooks, command)),
		write(briefFile, content),
	); err != nil {
		return "", err
	}
	return dir, nil
}

// plugin is the folder for an agent step, or "" after a failure, which is no reason to hold the agent back.
func (s *step) plugin(brief agent.Brief) string {
	dir, err := s.writePlugin(brief)
	s.warn(noReminders, err)
	return dir
}

// withReminders gives the arguments of an adopted step. They get the plugin only if the workflow
// asks, since cap cannot see the agent's release, and an old one refuses the flag.
func (s *step) withReminders(in job.CapInput, result job.CapResult) agent.Args {
	remind, err := s.boolInput("remind")
	s.warn(noReminders, err)
	if brief, capped := in.Brief(result); remind && capped {
		if dir := s.plugin(brief); dir != "" {
			return result.Args.WithPlugin(dir)
		}
	}
	return result.Args
}
