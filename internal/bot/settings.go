package bot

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

// configReader reads a repository's config, and those that it falls back on or extends.
type configReader interface {
	File(ctx context.Context, path, ref string, limit int) ([]byte, error)
	// FileOf reads a path in another repository.
	FileOf(ctx context.Context, repo event.Repo, path string, limit int) ([]byte, error)
	Cache() cache.Cache
}

// settings is a repository's config: present, missing or unusable.
type settings struct {
	config.Config
	file    string // where it was looked for last
	missing bool
	broken  error // if set, Config serves only to tell who is asking
}

// LoadConfig reads the config on a repository's default branch, else the one in
// its owner's .github repository, else gives the defaults.
func LoadConfig(ctx context.Context, files configReader, owner string) (config.Config, error) {
	s, err := loadSettings(ctx, files, owner)
	return s.Config, cmp.Or(err, s.broken)
}

// loadSettings fails only where trying again may help.
func loadSettings(ctx context.Context, files configReader, owner string) (settings, error) {
	s := settings{Config: config.Default(), file: config.Path}
	data, err := files.File(ctx, config.Path, "", config.MaxBytes)
	if errors.Is(err, github.ErrNotFound) {
		s.file = owner + "/.github/" + config.Path
		data, err = files.FileOf(ctx, event.Repo{Owner: owner, Name: ".github"}, config.Path, config.MaxBytes)
		// A repository that the token cannot see at all looks the same as none.
		s.missing = errors.Is(err, github.ErrNotFound)
	}
	switch {
	case s.missing:
	case errors.Is(err, github.ErrTooLarge):
		s.broken = config.Problems{{File: s.file, Line: 1, Cause: text.TooLargeError{Limit: config.MaxBytes}.Error()}}
	case permanent(err):
		s.broken = fmt.Errorf("reading %s: %w", s.file, err)
	case err != nil:
		return s, fmt.Errorf("reading %s: %w", s.file, err)
	default:
		s.Config, s.broken = loadOnce(files.Cache(), s.file, data, parents(ctx, files, owner))
		if _, mistaken := errors.AsType[config.Problems](s.broken); s.broken != nil && !mistaken {
			return s, s.broken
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

// loadOnce is [config.Load], unless neither the file nor any that it extends has changed.
func loadOnce(kept cache.Cache, file string, data []byte, from config.Parents) (config.Config, error) {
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
		cache.Keep(kept, file, sha, loadedConfig{cfg, blobs}, defaultsBytes+parsedBytes*size)
	}
	return cfg, err
}

// parents reads from GitHub the files that a config of the owner's extends.
func parents(ctx context.Context, files configReader, owner string) config.Parents {
	return config.Parents{Owner: owner, Read: func(p config.Parent) ([]byte, error) {
		data, err := files.FileOf(ctx, event.Repo{Owner: p.Owner, Name: p.Repo}, p.Path, config.MaxBytes)
		switch {
		case errors.Is(err, github.ErrNotFound), errors.Is(err, github.ErrForbidden):
			err = config.Unreadable(fmt.Sprintf("%s is not there, or the token cannot see it. A job's own token reads no other "+
				"private repository: check the name, then make that repository public or use a token that can read it", p))
		case permanent(err):
			err = config.Unreadable(text.Truncate(err.Error(), 300))
		}
		return data, err
	}}
}

// fault tells a requester what is wrong with the config, if anything.
func (s settings) fault() text.Problem {
	if problems, ok := errors.AsType[config.Problems](s.broken); ok {
		return text.Problem{
			Cause:  "The config has a mistake: " + text.Truncate(problems.Error(), 1000),
			Remedy: "Fix it on the default branch (`scopefit doctor` checks it), then comment `/scopefit run`.",
		}
	}
	if s.broken != nil {
		return refusal("The config `"+s.file+"` could not be read", s.broken, "Contents: read")
	}
	return text.Problem{}
}

// refusal words a permanent error from GitHub, for a call that needs a permission.
func refusal(what string, err error, permission string) text.Problem {
	reason := text.Problem{Cause: what + ": " + text.Truncate(err.Error(), 300), Remedy: "Put that right, then comment `/scopefit run`."}
	if failure, ok := errors.AsType[*github.Error](err); ok {
		reason.Cause = fmt.Sprintf("%s. GitHub answered %d: %s", what, failure.Status, text.Truncate(failure.Message, 300))
	}
	if errors.Is(err, github.ErrForbidden) {
		reason.Remedy = fmt.Sprintf("Give scopefit's App or token the permission `%s`, then comment `/scopefit run`.", permission)
	}
	return reason
}

// skipForConfig logs a broken config where nobody has asked for anything, and so
// nobody is told, and returns the reason for doing nothing.
func (h *handler) skipForConfig() string {
	h.Log.Warn("The config cannot be used", "error", h.settings.broken)
	return "the config cannot be used"
}
