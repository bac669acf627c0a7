package hook

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// keepSessions is how long an idle session is remembered: as long as Claude
// Code keeps its transcript, and so can resume it.
const keepSessions = 30 * 24 * time.Hour

// StateDir is a folder of the user's own for [Hook.StateDir]: in their cache
// or, for a user without a home, among the temporary files.
func StateDir() string {
	if cache, err := os.UserCacheDir(); err == nil {
		if _, err := os.Stat(filepath.Dir(cache)); err == nil {
			return filepath.Join(cache, "scopefit", "hook")
		}
	}
	return filepath.Join(os.TempDir(), fmt.Sprintf("scopefit-hook-%d", os.Getuid()))
}

// A session is the folder that holds one conversation's state.
type session string

func (h Hook) session(id string) (session, error) {
	if id == "" {
		return "", errors.New(`the hook event has no "session_id"`)
	}
	dir := session(h.StateDir).file(id)
	if _, err := os.Stat(dir); err != nil {
		forgetIdle(h.StateDir)
	}
	return session(dir), os.MkdirAll(dir, 0o700)
}

const nameBytes = 12

// file hashes a name, as parts of it come from the event.
func (s session) file(name string) string {
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(string(s), hex.EncodeToString(sum[:nameBytes]))
}

// forgetIdle is tidying, so what fails is left for the next time.
func forgetIdle(stateDir string) {
	entries, _ := os.ReadDir(stateDir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && len(entry.Name()) == hex.EncodedLen(nameBytes) && time.Since(info.ModTime()) > keepSessions {
			_ = os.RemoveAll(filepath.Join(stateDir, entry.Name()))
		}
	}
}

// claim is true for only the first process that asks for a name.
func (s session) claim(name string) (bool, error) {
	file, err := os.OpenFile(s.file(name), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, file.Close()
}

// release gives up a claim, and reports whether there was one.
func (s session) release(name string) bool { return os.Remove(s.file(name)) == nil }

// load starts afresh if there is nothing to read, or it is damaged.
func (s session) load(name string) progress {
	var p progress
	if data, err := os.ReadFile(s.file(name)); err != nil || json.Unmarshal(data, &p) != nil {
		return progress{}
	}
	return p
}

func (s session) save(name string, p progress) error {
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return os.WriteFile(s.file(name), data, 0o600)
}
