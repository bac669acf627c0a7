package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

// An app is what every command shares: the streams, the environment and the
// global flags.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string

	configFile string
	profile    string
	asJSON     bool

	configWarned map[text.Problem]bool // a command may load one config many times
}

// addJSONFlag gives a command, and any below it, the flag --json.
func (a *app) addJSONFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().BoolVar(&a.asJSON, "json", false, "print the result as JSON")
}

// config loads --config, or else the config of the repository that holds dir,
// and applies --profile.
func (a *app) config(dir string) (config.Config, error) {
	cfg, err := a.configOver(dir, a.parents(dir))
	a.warnOfConfig(cfg)
	return cfg, err
}

func (a *app) warnOfConfig(cfg config.Config) {
	if a.configWarned == nil {
		a.configWarned = map[text.Problem]bool{}
	}
	for _, warning := range cfg.Warnings {
		if !a.configWarned[warning] {
			a.configWarned[warning] = true
			a.warn(warning.String())
		}
	}
}

// ownConfig leaves out what the config extends, for a caller that cannot wait for GitHub.
func (a *app) ownConfig(dir string) (config.Config, error) {
	return a.configOver(dir, config.Parents{})
}

func (a *app) configOver(dir string, parents config.Parents) (cfg config.Config, err error) {
	if a.configFile != "" {
		cfg, err = workspace.ReadConfig(a.configFile, parents)
	} else {
		cfg, err = workspace.FindConfig(dir, parents)
	}
	if err := a.warnIfNotUTF8(err); err != nil {
		return cfg, err
	}
	return a.withProfile(cfg)
}

func (a *app) withProfile(cfg config.Config) (config.Config, error) {
	if a.profile == "" {
		return cfg, nil
	}
	cfg.Profile = config.Profile(strings.ToLower(a.profile))
	if cfg.Profile != config.Calibrated && cfg.Profile != config.Classic {
		return cfg, fmt.Errorf("unknown --profile %q; use calibrated or classic", a.profile)
	}
	return cfg, nil
}

// open opens a file, or standard input for "-".
func (a *app) open(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(a.stdin), nil
	}
	return workspace.Open(path)
}

// readText reads a text file, or standard input for "-", and warns if it is not UTF-8.
func (a *app) readText(path string, limit int) (string, error) {
	content, err := a.readExact(path, limit)
	return content, a.warnIfNotUTF8(err)
}

// readExact is readText for what will be written back: [text.ErrNotUTF8] stays an error.
func (a *app) readExact(path string, limit int) (string, error) {
	if path != "-" {
		return workspace.ReadInput(path, limit)
	}
	content, err := text.Read(a.stdin, limit)
	if err != nil {
		err = fmt.Errorf("standard input: %w", err)
	}
	return content, err
}

// warnIfNotUTF8 makes a warning of [text.ErrNotUTF8], and returns any other error.
func (a *app) warnIfNotUTF8(err error) error {
	if !errors.Is(err, text.ErrNotUTF8) {
		return err
	}
	a.warn(err.Error())
	return nil
}

// jsonLines encodes each result on one line of standard output.
func (a *app) jsonLines() *json.Encoder {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	return encoder
}

// json encodes a single result on standard output, indented.
func (a *app) json() *json.Encoder {
	encoder := a.jsonLines()
	encoder.SetIndent("", "  ")
	return encoder
}

// warn tells the user of something that does not stop the command.
func (a *app) warn(message string) {
	fmt.Fprintf(a.stderr, "scopefit: warning: %s\n", text.Printable(message))
}

// interactive reports whether a person can be asked questions.
func (a *app) interactive() bool {
	file, ok := a.stdin.(*os.File)
	return ok && isTerminal(file)
}

// colour reports whether standard output should be coloured.
func (a *app) colour() bool {
	return isTerminal(a.stdout) && a.getenv("NO_COLOR") == "" && a.getenv("TERM") != "dumb"
}

// An output remembers a failed write, so that no command has to check its own.
type output struct {
	file *os.File
	err  error
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.file.Write(p)
	if err != nil {
		o.err = err
	}
	return n, err
}

func (o *output) Fd() uintptr { return o.file.Fd() }

func isTerminal(w io.Writer) bool {
	file, ok := w.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}
