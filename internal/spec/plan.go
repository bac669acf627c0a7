package spec

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/tokens"
)

// A Plan is a feature in chunks, and how to run them.
type Plan struct {
	// Chunks hold every line of the feature's documents exactly once.
	Chunks []Chunk `json:"chunks"`
	// Stages is the order of work. The chunks of one stage may run in parallel.
	Stages       [][]string   `json:"stages"`
	SharedHeader SharedHeader `json:"shared_header"`
	APICalls     APICalls     `json:"api_calls"`
	Coordinator  Coordinator  `json:"coordinator"`
}

// A Chunk is a part of one document, to be implemented in a context of its own.
type Chunk struct {
	Path  string `json:"path"`
	Name  string `json:"name"` // unique in its plan
	Title string `json:"title"`
	File  string `json:"file"`
	Lines
	// Ranges has more than one entry only after a person has moved sections.
	Ranges []Lines `json:"ranges"`
	Tokens int     `json:"tokens"`
	// Verdict is what a check of the chunk's file gives, header line included.
	Verdict
	DependsOn []string `json:"depends_on"`
	// Background marks part of a document that supports the task list or plan
	// of its feature: it is there to be read, and is in no stage.
	Background bool `json:"background,omitempty"`
	// Uncuttable marks a single block that is too big for a chunk.
	Uncuttable bool `json:"uncuttable,omitempty"`
}

// Lines is a range of lines, from 1 and inclusive.
type Lines struct {
	Start int `json:"start_line"`
	End   int `json:"end_line"`
}

func (l Lines) String() string { return fmt.Sprintf("%d-%d", l.Start, l.End) }

// A SharedHeader is what every chunk should be told, so that they agree.
type SharedHeader struct {
	Names        []string `json:"names"`        // types and constants that several chunks use
	Declarations string   `json:"declarations"` // the spec's code for them
	Tokens       int      `json:"tokens"`       // its cost to each chunk
}

// APICalls is a rough range of model calls for the whole plan.
type APICalls struct {
	Low  int `json:"low"`
	High int `json:"high"`
}

// Coordinator is the load on an agent that hands out the chunks.
type Coordinator struct {
	Tokens          int     `json:"tokens"`
	Share           float64 `json:"share"` // of the working budget
	Load            string  `json:"load"`  // safe, watch or heavy
	SubCoordinators int     `json:"sub_coordinators"`
}

// Work returns the chunks that are to be implemented.
func (p *Plan) Work() []Chunk {
	return slices.DeleteFunc(slices.Clone(p.Chunks), func(c Chunk) bool { return c.Background })
}

func (o *outline) plan(drafts []draft) Plan {
	var p Plan
	var work []draft
	var at []int // where each of work is among the chunks
	names, header := namer{}, headerTally()
	for i, d := range drafts {
		c := o.chunk(d, header)
		c.Name = names.unique(slug(o.title(d)))
		c.File = "spec-" + c.Name + ".md"
		if p.Chunks = append(p.Chunks, c); !d.background {
			work, at = append(work, d), append(at, i)
		}
	}

	g := o.dependencies(work)
	for i, needs := range g.needs {
		for _, j := range needs {
			p.Chunks[at[i]].DependsOn = append(p.Chunks[at[i]].DependsOn, p.Chunks[at[j]].Name)
		}
	}
	for _, stage := range g.stages() {
		var names []string
		for _, i := range stage {
			names = append(names, p.Chunks[at[i]].Name)
		}
		p.Stages = append(p.Stages, names)
	}

	cfg := o.cfg.Spec
	p.SharedHeader = o.sharedHeader(work)
	p.APICalls = APICalls{len(work) * cfg.Plan.CallsLow, len(work) * cfg.Plan.CallsHigh}
	p.Coordinator = coordinator(o.tokens(o.sums[len(o.blocks)]), len(work), cfg)
	return p
}

func (o *outline) chunk(d draft, header tally) Chunk {
	first, t := d.spans[0], o.tally(d.spans...)
	c := Chunk{
		Path: o.docs[o.blocks[first.from].doc].path, Title: o.title(d), Tokens: o.tokens(t),
		Verdict: o.verdict(t.plus(header)), DependsOn: []string{}, Background: d.background,
	}
	for _, s := range d.spans {
		c.Ranges = append(c.Ranges, o.lines(s))
	}
	c.Lines = Lines{c.Ranges[0].Start, c.Ranges[len(c.Ranges)-1].End}
	if o.readLimit(c.SpecTokens) == OverLimit {
		c.Status = Red
	}
	c.Uncuttable = c.Status != Green && len(d.spans) == 1 && !o.canCut(first)
	if last := o.lastTitle(d); last != "" {
		c.Title += " … " + last
	}
	return c
}

func (o *outline) lines(s span) Lines { return Lines{o.blocks[s.from].start, o.blocks[s.to-1].end} }

func (o *outline) canCut(s span) bool {
	for i := s.from + 1; i < s.to; i++ {
		if o.mayCutBefore(i) {
			return true
		}
	}
	return false
}

// title is the heading under which a chunk starts, or else its file's name.
func (o *outline) title(d draft) string {
	first := d.spans[0]
	doc := &o.docs[o.blocks[first.from].doc]
	heading := o.blocks[first.from].heading
	for i := first.from; heading < 0 && first.from == doc.blocks.from && i < first.to; i++ {
		heading = o.blocks[i].heading
	}
	if heading < 0 || o.blocks[heading].title == "" {
		return text.Truncate(strings.TrimSuffix(path.Base(doc.path), path.Ext(doc.path)), maxTitle)
	}
	if heading < first.from {
		return o.blocks[heading].title + " (continued)"
	}
	return o.blocks[heading].title
}

// lastTitle is the last of a chunk's highest headings after its first block,
// unless they are only parts of the section with which it starts.
func (o *outline) lastTitle(d draft) string {
	first := &o.blocks[d.spans[0].from]
	title, level := "", o.docs[first.doc].level
	if first.heading >= 0 {
		level = max(level, o.blocks[first.heading].level)
	}
	for i := range blocksOf(d.spans...) {
		if b := &o.blocks[i]; o.isHeading(i) && b.level <= level {
			title, level = b.title, max(b.level, o.docs[b.doc].level)
		}
	}
	if title == o.title(d) {
		return ""
	}
	return title
}

// slug keeps letters and digits of any script, and is short enough for a file
// name in all of them.
func slug(title string) string {
	const longest = 40
	title = strings.TrimLeft(strings.ToLower(title), "0123456789.) ")
	words := strings.FieldsFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
	name := []rune(strings.Join(words, "-"))
	if len(name) > longest {
		whole := string(name[:longest+1])
		if end := strings.LastIndexByte(whole, '-'); end > 0 {
			return whole[:end]
		}
		name = name[:longest]
	}
	return cmp.Or(string(name), "part")
}

// A namer counts the uses of each name.
type namer map[string]int

func (n namer) unique(base string) string {
	name := base
	for n[name] > 0 {
		n[base]++
		name = fmt.Sprintf("%s-%d", base, n[base])
	}
	n[name]++
	return name
}

// maxSharedNames keeps the shared header to what is most widely used.
const maxSharedNames = 30

func (o *outline) sharedHeader(work []draft) SharedHeader {
	users, last := make([]int, len(o.entities)), make([]int, len(o.entities))
	var shared []int
	for n, d := range work {
		for i := range blocksOf(d.spans...) {
			for _, m := range o.blocks[i].mentions {
				if last[m.entity] == n+1 {
					continue
				}
				last[m.entity] = n + 1
				if users[m.entity]++; users[m.entity] == 2 && o.isTypeOrConstant(o.entities[m.entity]) {
					shared = append(shared, m.entity)
				}
			}
		}
	}
	slices.SortStableFunc(shared, func(a, b int) int { return users[b] - users[a] })

	h := SharedHeader{Names: []string{}}
	var declarations []string
	for _, id := range shared[:min(len(shared), maxSharedNames)] {
		e := o.entities[id]
		if h.Names = append(h.Names, e.name); e.declaration != "" {
			declarations = append(declarations, e.declaration)
		}
	}
	h.Declarations = strings.Join(declarations, "\n\n")
	h.Tokens = tokens.Scaled(strings.Join(h.Names, ", ")+h.Declarations, o.cfg.Tokens.Factor)
	return h
}

// isTypeOrConstant asks more of a single word than a capital letter, which
// `String`, `False` and `Name` have too.
func (o *outline) isTypeOrConstant(e entity) bool {
	return e.declaration != "" || o.records[strings.ToLower(e.name)] && unicode.IsUpper(rune(e.name[0])) ||
		isCompound(e.name) && !strings.ContainsAny(e.name, "./:-")
}

func coordinator(specTokens, chunks int, cfg config.Spec) Coordinator {
	p := cfg.Plan
	c := Coordinator{Tokens: specTokens + chunks*(p.Summary+p.HandOff) + p.Base}
	share := float64(c.Tokens) / float64(cfg.Budget.Working())
	switch c.Share = rounded(share); {
	case share < p.Safe:
		c.Load = "safe"
	case share <= p.Watch:
		c.Load = "watch"
	default:
		if c.Load = "heavy"; chunks > p.Span {
			c.SubCoordinators = (chunks + p.Span - 1) / p.Span
		}
	}
	return c
}
