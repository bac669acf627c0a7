package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/workspace"
)

// ReadFile reads a ledger file. Its warnings start with the path.
func ReadFile(path string) (entries []runs.Run, warnings []string, err error) {
	file, err := workspace.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if entries, warnings, err = Parse(file); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	for i, warning := range warnings {
		warnings[i] = path + ": " + warning
	}
	return entries, warnings, nil
}

// AppendFile adds entries to a ledger file, which it creates if need be. The
// lines go out in one appending write, so concurrent processes lose none.
func AppendFile(path string, entries ...runs.Run) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	content, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return err
	}
	updated, changed, err := AppendLines(content, entries...)
	if !changed {
		return err
	}
	added, appended := bytes.CutPrefix(updated, content)
	if !appended { // the file was UTF-16
		return os.WriteFile(path, updated, 0o644)
	}
	_, err = file.Write(added)
	return err
}
