package workflow

import (
	"errors"
	"io"
	"io/fs"
	"path"
)

// ReadDir parses the workflows of a checkout, in order of name, and says which
// files it could not.
func ReadDir(repo fs.FS) (all []Workflow, broken []Error) {
	entries, err := fs.ReadDir(repo, Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []Error{{Path: Dir, Err: err}}
	}
	for _, entry := range entries {
		if entry.IsDir() || !IsFile(entry.Name()) {
			continue
		}
		name := path.Join(Dir, entry.Name())
		w, err := readFile(repo, name)
		if located, ok := errors.AsType[Error](err); ok {
			broken = append(broken, located)
		} else if err != nil {
			broken = append(broken, Error{Path: name, Err: err})
		} else {
			all = append(all, w)
		}
	}
	actions, _ := ReadActions(repo, all)
	link(all, actions)
	return all, broken
}

func readFile(repo fs.FS, name string) (Workflow, error) {
	file, err := repo.Open(name)
	if err != nil {
		return Workflow{}, err
	}
	defer file.Close()
	src, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return Workflow{}, err
	}
	return Parse(name, src)
}
