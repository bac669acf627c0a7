package spec

import (
	"path"
	"strings"
)

var asideTitle = lazyPattern(`(?i)^[^\pL]*((table of )?contents|(change|revision|version|document)[ -]?(log|history)|checklist results?( report)?|next steps)\W*$`)

// isAside reports whether block i is in a section about the document itself, and not
// about the work: its contents, its history, its review, or what to do with it next.
func (o *outline) isAside(i int) bool {
	for h := range o.headingsOver(i) {
		if asideTitle().MatchString(o.blocks[h].title) && !o.holdsTask(o.section(h)) {
			return true
		}
	}
	return false
}

// isChecklist reports whether a document only reviews the others.
func (d *document) isChecklist() bool {
	return strings.Contains(path.Base(path.Dir(d.path))+stem(d.path), "checklist")
}
