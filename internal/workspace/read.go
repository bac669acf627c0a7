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

// Open opens a file that a user named, which may be a pipe. Its errors start with
// the path and say what to do.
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

var errIrregular = errors.New("it is a pipe, a socket or a device; put a regular file in its place")

// refuseIrregular guards each file that we open unasked: a pipe would keep us waiting for a writer.
func refuseIrregular(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return errIrregular
	}
	return nil
}

// FS is [os.DirFS] for a repository. It opens only folders and regular files.
func FS(dir string) fs.FS { return repoFS{os.DirFS(dir).(fs.ReadLinkFS), dir} }

type repoFS struct {
	fs.ReadLinkFS
	dir string
}

func (r repoFS) Open(name string) (fs.File, error) {
	if err := refuseIrregular(filepath.Join(r.dir, name)); err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return r.ReadLinkFS.Open(name)
}

// ReadText is [ReadInput] for a file that nobody named, which must be a regular one.
func ReadText(path string, limit int) (string, error) {
	if err := refuseIrregular(path); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return ReadInput(path, limit)
}

// ReadInput reads at most limit bytes of text from a file or pipe that a user
// named. With [text.ErrNotUTF8] comes the text.
func ReadInput(path string, limit int) (string, error) {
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

// ReadConfig reads the config that a user named. With [text.ErrNotUTF8] comes the config.
func ReadConfig(path string, parents config.Parents) (config.Config, error) {
	return readConfig(ReadInput, path, parents)
}

func readConfig(read func(string, int) (string, error), path string, parents config.Parents) (config.Config, error) {
	content, warning := read(path, config.MaxBytes)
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
		cfg, err := readConfig(ReadText, filepath.Join(dir, config.Path), parents)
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
