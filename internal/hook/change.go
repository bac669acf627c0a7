package hook

import (
	"strings"

	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text"
)

// A change is the input of Write, Edit or MultiEdit.
type change struct {
	Path    string `json:"file_path"`
	Content string `json:"content"`
	edit
	Edits []edit `json:"edits"`
}

type edit struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

// apply gives the file as the tool would leave it, or false if the tool will
// refuse the change itself.
func (c change) apply(tool, before string) (after string, ok bool) {
	switch tool {
	case "Write":
		after, _ = text.Decode([]byte(c.Content)) // as it will be read from the file
		return after, true
	case "Edit":
		return c.edit.apply(before)
	}
	after = before
	for _, e := range c.Edits {
		if after, ok = e.apply(after); !ok || len(after) > spec.MaxBytes {
			break
		}
	}
	return after, ok
}

func (e edit) apply(content string) (string, bool) {
	old, added := text.NormalizeLines(e.Old), text.NormalizeLines(e.New)
	if old == "" {
		return added, strings.TrimSpace(content) == ""
	}
	if !strings.Contains(content, old) { // the tool lets straight quotes match curly ones
		straighten := strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)
		content, old = straighten.Replace(content), straighten.Replace(old)
	}
	places := strings.Count(content, old)
	if places == 0 || places > 1 && !e.All {
		return "", false
	}
	// Beyond the limit on a spec, how far beyond is not worth the memory.
	return strings.Replace(content, old, added, spec.MaxBytes/max(1, len(added)-len(old))+1), true
}
