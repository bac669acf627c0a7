package hook

import (
	"path"
	"path/filepath"
	"strings"
)

// slashed writes a path of any system in one form. The event decides, not the
// system we were built for: under WSL or Git Bash the two differ.
func slashed(name string) string {
	name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "//?/")
	if hasDrive(name) {
		name = "/" + name[:1] + name[2:] // as Git Bash writes it
	}
	return path.Clean(name)
}

func hasDrive(name string) bool { return len(name) >= 2 && name[1] == ':' }

func isAbsolute(name string) bool {
	return hasDrive(name) || strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\`)
}

// names lists the paths that a file has within each of the folders, with
// forward slashes: as they are written, and with links resolved.
func names(file string, folders ...string) []string {
	var found []string
	add := func(folder, file string) {
		folder, file = strings.TrimSuffix(slashed(folder), "/")+"/", slashed(file)
		// Windows and macOS ignore case; on Linux two such folders are unheard of.
		if len(file) > len(folder) && strings.EqualFold(file[:len(folder)], folder) {
			found = append(found, file[len(folder):])
		}
	}
	for _, folder := range folders {
		if folder != "" {
			add(folder, file)
			add(resolved(folder), resolved(file))
		}
	}
	return found
}

// resolved follows the links in as much of a path as exists.
func resolved(name string) string {
	missing := ""
	for dir := filepath.Clean(name); ; dir = filepath.Dir(dir) {
		if target, err := filepath.EvalSymlinks(dir); err == nil {
			return filepath.Join(target, missing)
		}
		if dir == filepath.Dir(dir) {
			return name
		}
		missing = filepath.Join(filepath.Base(dir), missing)
	}
}
