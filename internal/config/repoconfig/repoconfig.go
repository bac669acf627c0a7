// Package repoconfig reads a repository's config from GitHub, with the files that it falls back on or extends.
// It never reads a checkout, which the author of a pull request controls.
package repoconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/github/cache"
	"github.com/scopefit/scopefit/internal/text"
)

// Files is what reading a config needs of GitHub.
type Files interface {
	File(ctx context.Context, path, ref string, limit int) ([]byte, error)
	// FileOf reads a path in another repository.
	FileOf(ctx context.Context, repo event.Repo, path string, limit int) ([]byte, error)
	Cache() cache.Cache
}

// A Result is a repository's config: present, missing or unusable.
type Result struct {
	config.Config
	File    string // where it was looked for last
	Missing bool   // there is no file, so Config is the defaults
	// Broken says why the file cannot be used. If it is set, Config holds only
	// what could be read, and nothing may run on it.
	Broken error
}

// Load is [Read] for a caller to whom a broken config is an error like any other.
func Load(ctx context.Context, files Files, owner string) (config.Config, error) {
	s, err := Read(ctx, files, owner)
	return s.Config, cmp.Or(err, s.Broken)
}

// Read reads the config on the default branch, else the one in the owner's .github
// repository, else gives the defaults. It fails only where trying again may help.
func Read(ctx context.Context, files Files, owner string) (Result, error) {
	s := Result{Config: config.Default(), File: config.Path}
	data, err := files.File(ctx, config.Path, "", config.MaxBytes)
	if errors.Is(err, github.ErrNotFound) {
		s.File = owner + "/.github/" + config.Path
		data, err = files.FileOf(ctx, event.Repo{Owner: owner, Name: ".github"}, config.Path, config.MaxBytes)
		// A repository that the token cannot see at all looks the same as none.
		s.Missing = errors.Is(err, github.ErrNotFound)
	}
	switch {
	case s.Missing:
	case errors.Is(err, github.ErrTooLarge):
		s.Broken = config.Problems{{File: s.File, Line: 1, Cause: text.TooLargeError{Limit: config.MaxBytes}.Error()}}
	case github.Permanent(err):
		s.Broken = fmt.Errorf("reading %s: %w", s.File, err)
	case err != nil:
		return s, fmt.Errorf("reading %s: %w", s.File, err)
	default:
		s.Config, s.Broken = parseOnce(files.Cache(), s.File, data, parents(ctx, files, owner))
		if _, mistaken := errors.AsType[config.Problems](s.Broken); s.Broken != nil && !mistaken {
			return s, s.Broken
		}
		s.Trigger.Phrase = cmp.Or(s.Trigger.Phrase, config.Default().Trigger.Phrase)
	}
	return s, nil
}

// A loadedConfig is a sound config, with the blobs of the files that it extends.
type loadedConfig struct {
	config.Config
	parents map[config.Parent]string
}

// parseOnce is [config.Load], unless neither the file nor any that it extends has changed.
func parseOnce(kept cache.Cache, file string, data []byte, from config.Parents) (config.Config, error) {
	sha, read := github.BlobSHA(data), from.Read
	loaded, version, fresh := cache.Find[loadedConfig](kept, file)
	fresh = fresh && version == sha
	for parent, was := range loaded.parents {
		if fresh {
			now, err := read(parent)
			fresh = err == nil && github.BlobSHA(now) == was
		}
	}
	if fresh {
		return loaded.Config, nil
	}
	size, blobs := len(data), map[config.Parent]string{}
	from.Read = func(parent config.Parent) ([]byte, error) {
		data, err := read(parent)
		size, blobs[parent] = size+len(data), github.BlobSHA(data)
		return data, err
	}
	cfg, err := config.Load(file, data, from)
	if err == nil {
		const defaultsBytes = 8 << 10
		cache.Keep(kept, file, sha, loadedConfig{cfg, blobs}, defaultsBytes+cache.ParsedYAMLBytes*size)
	}
	return cfg, err
}

// parents reads from GitHub the files that a config of the owner's extends.
func parents(ctx context.Context, files Files, owner string) config.Parents {
	return config.Parents{Owner: owner, Read: func(p config.Parent) ([]byte, error) {
		data, err := files.FileOf(ctx, event.Repo{Owner: p.Owner, Name: p.Repo}, p.Path, config.MaxBytes)
		switch {
		case errors.Is(err, github.ErrNotFound), errors.Is(err, github.ErrForbidden):
			err = config.Unreadable(fmt.Sprintf("%s is not there, or the token cannot see it. A job's own token reads no other "+
				"private repository: check the name, then make that repository public or use a token that can read it", p))
		case github.Permanent(err):
			err = config.Unreadable(text.Truncate(err.Error(), 300))
		}
		return data, err
	}}
}
