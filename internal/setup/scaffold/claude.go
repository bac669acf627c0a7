package scaffold

import (
	_ "embed" // for the plugin's files
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/text"
)

// The plugin's own files are what init installs, so the two cannot drift apart.
// Their command also runs in Windows PowerShell, which has no eval and goes on to the next statement.
var (
	//go:embed plugin/hooks/hooks.json
	pluginHooks string
	//go:embed plugin/skills/scope-check/SKILL.md
	pluginSkill string
)

const (
	settingsPath = ".claude/settings.json"
	skillPath    = ".claude/skills/scope-check/SKILL.md"
)

// AddClaude plans the hooks and the skill for Claude Code.
func (p *Plan) AddClaude(repo fs.FS) error {
	settings, err := planSettings(repo)
	if err != nil {
		return fmt.Errorf("%s: %w", settingsPath, err)
	}
	p.Files = append(p.Files, settings, newFile(repo, skillPath, pluginSkill))
	if settings.Change != setup.Keep {
		p.Next = append(p.Next, "Commit .claude and restart Claude Code. The hooks do nothing for anyone without scopefit on their PATH.")
	}
	return nil
}

func planSettings(repo fs.FS) (File, error) {
	file, err := repo.Open(settingsPath)
	if errors.Is(err, fs.ErrNotExist) {
		return newFile(repo, settingsPath, pluginHooks), nil
	}
	if err != nil {
		return File{}, err
	}
	defer file.Close()

	var raw strings.Builder
	old, err := text.Read(io.TeeReader(file, &raw), maxFileBytes)
	if err != nil {
		return File{}, err
	}
	merged, err := mergeHooks(old, text.NormalizeLines(pluginHooks))
	if err != nil || merged == old {
		return File{File: setup.Edit(settingsPath, old, old)}, err
	}
	if strings.Contains(raw.String(), "\r") {
		merged = strings.ReplaceAll(merged, "\n", "\r\n")
	}
	return File{File: setup.File{Path: settingsPath, Change: setup.Update, Old: old, New: merged}}, nil
}
