package transcript

import (
	"path"
	"slices"
	"strings"
)

// MayHaveChanged reports whether any call of the attempt could have changed a file.
func (d Digest) MayHaveChanged(file string) bool { return d.facts.mayHaveChanged(file) }

// Names reports whether a call that writes named the file, or a folder that holds it.
func (d Digest) Names(file string) bool {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if slices.ContainsFunc(d.facts.changed[strings.ToLower(path.Base(file))], func(named string) bool {
			return endsWithPath(path.Clean(named), file)
		}) {
			return true
		}
	}
	return false
}
