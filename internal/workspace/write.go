package workspace

import (
	"errors"
	"os"
	"path/filepath"
)

// Create writes a new file, with the folders above it. It fails if the name is taken.
func Create(path, content string) error { return create(path, content, 0o666) }

// CreateSecret is [Create] for a file that only its owner may read.
func CreateSecret(path, content string) error { return create(path, content, 0o600) }

func create(path, content string, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err := fill(file, content); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// Replace changes a file's content in one step, so that a failure leaves the
// old. The file keeps its mode, and a link to it stays a link.
func Replace(path, content string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".scopefit-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(fill(draft, content), os.Chmod(draft.Name(), old.Mode())); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func fill(file *os.File, content string) error {
	_, err := file.WriteString(content)
	return errors.Join(err, file.Close())
}
