// Package workspace reads and writes the local files and git checkouts that commands work on.
package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// Open opens a file that a user named. Its errors start with the path and say
// what to do.
func Open(path string) (*os.File, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; check the path", path, fs.ErrNotExist)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		file.Close()
		return nil, fmt.Errorf("%s: it is a directory; name a file", path)
	}
	return file, nil
}

// ReadText reads a text file of at most limit bytes. With [text.ErrNotUTF8]
// comes the text.
func ReadText(path string, limit int) (string, error) {
	file, err := Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := text.Read(file, limit)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return content, err
}

// ReadConfig reads one config file. With [text.ErrNotUTF8] comes the config.
func ReadConfig(path string, parents config.Parents) (config.Config, error) {
	content, warning := ReadText(path, config.MaxBytes)
	if warning != nil && !errors.Is(warning, text.ErrNotUTF8) {
		return config.Config{}, warning
	}
	cfg, err := config.Load(path, []byte(content), parents)
	if err != nil && warning != nil {
		return cfg, fmt.Errorf("%w\n%s", err, warning.Error())
	}
	return cfg, cmp.Or(err, warning)
}

// FindConfig reads the config of the repository that holds dir. Without one it
// returns the defaults.
func FindConfig(dir string, parents config.Parents) (config.Config, error) {
	for {
		cfg, err := ReadConfig(filepath.Join(dir, config.Path), parents)
		if !errors.Is(err, fs.ErrNotExist) {
			return cfg, err
		}
		absolute, err := filepath.Abs(dir)
		_, noGit := os.Stat(filepath.Join(dir, ".git"))
		if err != nil || noGit == nil || filepath.Dir(absolute) == absolute {
			return config.Default(), nil // no folder above to look in
		}
		dir = filepath.Dir(absolute)
	}
}
