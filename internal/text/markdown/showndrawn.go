package markdown

import (
	"html"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// GitHub draws diagrams, maps, models and formulas from their source. Each language has its
// own ways to hold text that is never drawn, such as "%%" and \phantom, so all the source goes.
const sourceLeftOut = "[… the source of a diagram or formula is left out …]"

var (
	drawnLanguage = text.Pattern(`(?i)^\s*(?:mermaid|math|geojson|topojson|stl)\b`)
	langAttribute = text.Pattern(`(?i)\blang\s*=\s*["']?`)
	dollarSigns   = text.Pattern(`\$+|^&#(?:0*36|[xX]0*24);`)
)

func isDrawn(language string) bool { return drawnLanguage().MatchString(html.UnescapeString(language)) }

// language returns an HTML tag from the value of its lang attribute on.
func language(tag string) string {
	if at := langAttribute().FindStringIndex(tag); at != nil {
		return tag[at[1]:]
	}
	return ""
}

// hidesDrawings is also true of a trusted author's quotes, since "Quote reply" copies the source.
func (p *page) hidesDrawings() bool { return !p.trusted || p.quotes > 0 }

func (p *page) noteDollars(s span) {
	if !p.hidesDrawings() || !strings.ContainsAny(p.text(s), "$&") {
		return
	}
	for _, at := range dollarSigns().FindAllStringIndex(p.text(s), -1) {
		p.dollars = append(p.dollars, span{s.from + at[0], s.from + at[1]})
	}
}

// hideFormulas pairs the dollar signs of the block that has just been read.
func (p *page) hideFormulas() {
	signs := p.dollars
	p.dollars = nil
	for len(signs) > 1 {
		if !p.isFormula(signs[0], signs[1]) {
			signs = signs[1:]
			continue
		}
		last := 1
		source := p.text(span{signs[0].to, signs[1].from})
		if strings.Count(source, "{") > strings.Count(source, "}") || strings.HasSuffix(source, `\`) {
			last = len(signs) - 1 // the sign is inside the formula, which may end at any later one
		}
		p.hide(span{signs[0].from, signs[last].to}, sourceLeftOut)
		signs = signs[last+1:]
	}
}

// isFormula tells a formula from the text between two prices or two shell variables.
func (p *page) isFormula(opening, closing span) bool {
	source := p.text(span{opening.to, closing.from})
	after := p.content[closing.to:]
	startsWord := startsWithLetter(after) || after != "" && strings.IndexByte("0123456789_{(", after[0]) >= 0
	tight := source != "" && source == strings.TrimSpace(source)
	return p.text(opening) == "$$" || tight && !startsWord || strings.Contains(source, `\`) && strings.Contains(source, "{")
}
