package spec

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text/tokens"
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
	// Ranges has more than one entry only after a person has changed the cuts.
	Ranges []Lines `json:"ranges"`
	Tokens int     `json:"tokens"`
	Tasks  int     `json:"tasks"` // that are open
	// Verdict is the chunk's share of the feature's. Under the classic profile
	// it is the formula on the chunk's own lines.
	Verdict
	DependsOn []string `json:"depends_on"`
	// Reading is what the chunk's agent needs from outside its lines.
	Reading []Passage `json:"reading,omitempty"`
	// Background marks lines that list no open work: they are there to be read,
	// and are in no stage.
	Background bool `json:"background,omitempty"`
	// Uncuttable marks a single block or task that is too big for a chunk.
	Uncuttable bool `json:"uncuttable,omitempty"`
}

// Unit is what an uncuttable chunk is one of: "task" or "block".
func (c Chunk) Unit() string {
	if c.Tasks > 0 {
		return "task"
	}
	return "block"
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

// plan returns the plan for some chunks to implement, and the draft of each of its chunks.
func (w *work) plan(work []draft) (Plan, []draft) {
	drafts := slices.Concat(work, w.background(work))
	chunks, names, titles := make([]Chunk, len(drafts)), namer{}, namer{}
	for n, d := range drafts {
		c := w.chunk(d)
		first, _, _ := strings.Cut(c.Title, titleGap)
		c.Name, c.Title = names.unique(slug(first), "%s-%d"), titles.unique(c.Title, "%s (%d)")
		if c.File = chunkPrefix + c.Name + ".md"; d.background {
			c.File = readingPrefix + c.Name + ".md"
		}
		chunks[n] = c
	}
	w.addReading(chunks, drafts, len(work))

	p, g := Plan{Stages: [][]string{}}, w.dependencies(work)
	for n, needs := range g.needs {
		for _, need := range needs {
			chunks[n].DependsOn = append(chunks[n].DependsOn, chunks[need].Name)
		}
	}
	for _, stage := range g.stages() {
		var names []string
		for _, n := range stage {
			names = append(names, chunks[n].Name)
		}
		p.Stages = append(p.Stages, names)
	}

	at := map[int]Chunk{}
	for n, d := range drafts {
		at[d.spans[0].from] = chunks[n]
	}
	slices.SortFunc(drafts, func(a, b draft) int { return byStart(a.spans[0], b.spans[0]) })
	for _, d := range drafts {
		p.Chunks = append(p.Chunks, at[d.spans[0].from])
	}

	cfg := w.cfg.Spec
	p.SharedHeader = w.sharedHeader(work)
	p.APICalls = APICalls{len(work) * cfg.Plan.CallsLow, len(work) * cfg.Plan.CallsHigh}
	p.Coordinator = coordinator(w.tokens(w.sums[len(w.blocks)]), len(work), cfg)
	return p, drafts
}

// addReading fills in the first n chunks, which are those to implement. A lone
// one that fits has room for all the background.
func (w *work) addReading(chunks []Chunk, drafts []draft, n int) {
	switch {
	case n == 1 && w.whole.Status == Green && (w.progress() == nil || w.progress().Done == 0):
		for _, d := range drafts[1:] {
			chunks[0].Reading = append(chunks[0].Reading, w.passages(d.spans, false)...)
		}
	case n > 0:
		library := w.newLibrary()
		for k := range n {
			chunks[k].Reading = library.reading(drafts[k])
		}
	}
}

func (w *work) chunk(d draft) Chunk {
	c := Chunk{
		Path: w.docOf(d.spans[0].from).path, Title: w.title(d), Tokens: w.tokens(w.tally(d.spans...)),
		Verdict: w.chunkVerdict(d.spans...), DependsOn: []string{}, Background: d.background,
	}
	for _, s := range d.spans {
		c.Ranges = append(c.Ranges, w.lines(s))
		for _, t := range tasksIn(w.open, s) {
			for _, step := range t.steps {
				if step >= s.from && step < s.to {
					c.Tasks++
				}
			}
		}
	}
	c.Lines = Lines{c.Ranges[0].Start, c.Ranges[len(c.Ranges)-1].End}
	c.Uncuttable = c.Status != Green && len(d.spans) == 1 && len(w.edges(d.spans[0])) == 1
	return c
}

func (o *outline) lines(s span) Lines { return Lines{o.blocks[s.from].start, o.blocks[s.to-1].end} }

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
// `String`, `False` and `Name` have too. A name such as YouTube must be written
// as code somewhere, since products are spelt as types are.
func (o *outline) isTypeOrConstant(e entity) bool {
	return e.declaration != "" || o.records[strings.ToLower(e.name)] && unicode.IsUpper(rune(e.name[0])) ||
		isCompound(e.name) && (e.inCode || strings.Contains(e.name, "_")) && !strings.ContainsAny(e.name, "./:-")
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
