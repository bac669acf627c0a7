package scaffold

import (
	_ "embed" // for the plugin's files
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// The plugin's own files are what init installs, so the two cannot drift apart.
var (
	//go:embed plugin/hooks/hooks.json
	pluginHooks string
	//go:embed plugin/skills/scope-check/SKILL.md
	pluginSkill string
)

const (
	settingsPath = ".claude/settings.json"
	skillPath    = ".claude/skills/scope-check/SKILL.md"

	// posixHook, which the first release wrote, is a syntax error to Windows PowerShell, where hooks run without Git Bash.
	posixHook = "command -v scopefit >/dev/null 2>&1 && scopefit hook || true"
	// portableHook is the plugin's command. PowerShell has no eval, and goes on to the next statement.
	portableHook = "eval 'command -v scopefit >/dev/null || exit 0'; scopefit hook; exit 0"
)

// AddClaude plans the hooks and the skill for Claude Code.
func (p *Plan) AddClaude(repo fs.FS) error {
	settings, err := planSettings(repo)
	if err != nil {
		return fmt.Errorf("%s: %w", settingsPath, err)
	}
	p.Files = append(p.Files, settings, newFile(repo, skillPath, pluginSkill))
	if settings.Change != Keep {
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
	portable := strings.ReplaceAll(old, `"`+posixHook+`"`, `"`+portableHook+`"`)
	merged, err := mergeHooks(portable, text.NormalizeLines(pluginHooks))
	if err != nil || merged == old {
		return File{Path: settingsPath, Change: Keep}, err
	}
	if strings.Contains(raw.String(), "\r") {
		merged = strings.ReplaceAll(merged, "\n", "\r\n")
	}
	return File{Path: settingsPath, Change: Update, Content: merged}, nil
}
