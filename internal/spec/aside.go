package spec

import (
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

var asideTitle = text.Pattern(`(?i)^[^\pL]*((table of )?contents|(change|revision|version|document)[ -]?(log|history)|checklist results?( report)?|next steps)\W*$`)

var unwantedTitle = text.Pattern(`(?i)^[^\pL]*((possible|potential|planned) )?(` +
	`(future|deferred|later|post-mvp|follow[ -]?up)( (work|enhancements?|improvements?|extensions?|considerations?|directions?|possibilities|ideas|features|items|plans?|phases|scope))?|` +
	`(rejected|considered) (alternatives|options|ideas|approaches)|alternatives?( approaches)?( considered)?)(\W*$| *[(:])`)

// isAside reports whether block i is in a section that is not about the work: one that is
// unwanted, or about the document's contents, its history, its review, or what to do with it next.
func (o *outline) isAside(i int) bool {
	for h := range o.headingsOver(i) {
		if o.isUnwanted(h) || asideTitle().MatchString(o.blocks[h].title) && !o.holdsTask(o.section(h)) {
			return true
		}
	}
	return false
}

// isUnwanted reports whether heading h is over what the author has put off or turned down.
func (o *outline) isUnwanted(h int) bool {
	return o.blocks[h].level >= o.docOf(h).level && unwantedTitle().MatchString(o.blocks[h].title) && !o.holdsTask(o.section(h))
}

// unwanted returns such sections, unless the document has nothing else.
func (o *outline) unwanted(doc *document) (sections []span) {
	for i := doc.blocks.from; i < doc.blocks.to; i++ {
		if o.isHeading(i) && o.isUnwanted(i) {
			sections, i = append(sections, o.section(i)), o.blocks[i].sectionEnd-1
		}
	}
	if !slices.ContainsFunc(without([]span{doc.blocks}, sections), func(s span) bool { return !o.saysNothing(s) }) {
		return nil
	}
	return sections
}

// isChecklist reports whether a document only reviews the others.
func (d *document) isChecklist() bool {
	return strings.Contains(path.Base(path.Dir(d.path))+stem(d.path), "checklist")
}
