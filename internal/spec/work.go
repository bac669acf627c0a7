package spec

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text/markdown"
	"github.com/scopefit/scopefit/internal/text/tokens"
)

// work is what is left to build of a feature, laid over the lines that list it.
//
// The documents of a feature describe the same work several times over. So only
// the task list is cut into chunks to implement, each with its share of the whole
// estimate, and the rest is background reading.
type work struct {
	*outline
	open    []task               // with only their open steps; none if the feature has no task list
	spans   []span               // the lines to cut
	skipped []span               // of those, what no chunk is to build
	copied  map[*document][]span // what every chunk of a document is given a copy of

	whole   Verdict
	weights []float64 // weights[i] is the work in blocks[:i]
	load    float64   // the context that chunks share out: the code, and the background
	header  tally     // what the verdict header adds to a chunk's file
}

// newWork leaves out the finished tasks, unless redo is set.
func (o *outline) newWork(f *Feature, redo bool) *work {
	line := Verdict{Status: Green, ContextTokens: 10_000}.Header() + "\n"
	w := &work{outline: o, whole: f.Verdict, header: measure(&markdown.Block{}, line, tokens.Count(line))}
	if redo && f.Whole != nil {
		w.whole = *f.Whole
	}

	w.weights = make([]float64, len(o.blocks)+1)
	for _, t := range o.tasks {
		steps := slices.DeleteFunc(slices.Clone(t.steps), func(step int) bool { return !redo && !o.isOpen(step) })
		for _, step := range steps {
			w.weights[step+1] = o.stepWeight(t)
		}
		if len(steps) > 0 {
			w.open = append(w.open, task{t.span, steps})
		}
	}
	if len(o.tasks) > 0 {
		w.spans = w.taskSpans()
	} else {
		lead := w.leadDocument()
		w.spans, w.skipped = []span{lead.blocks}, o.unwanted(lead)
		for i := range blocksOf(without(w.spans, w.skipped)...) {
			size := Fitted.Size(o.tally(span{i, i + 1}).signals())
			w.weights[i+1] = max(size, 1)
		}
	}
	for i := range o.blocks {
		w.weights[i+1] += w.weights[i]
	}

	if o.cfg.Profile != config.Classic { // whose formula reads a chunk's own lines and nothing else
		code := float64(w.whole.Estimate.Expected) * Fitted.Planning
		w.load = max(code, float64(w.whole.ContextTokens-o.tokens(o.tally(w.spans...))))
		w.copied = w.rulesToCopy()
	}
	return w
}

// leadDocument stands in for a task list: the plan, or else the longest. A stub,
// which cannot be cut at all, does not lead a feature that needs cutting.
func (w *work) leadDocument() *document {
	rank := func(doc *document) int {
		if w.fewestChunks() > 1 && len(w.textEdges(doc.blocks)) == 1 {
			return -1
		}
		return workRank(doc.path)
	}
	lead, best := &w.docs[0], math.MinInt8
	for d := range w.docs {
		doc := &w.docs[d]
		if r := rank(doc); cmp.Or(r-best, len(doc.text)-len(lead.text)) > 0 {
			lead, best = doc, r
		}
	}
	return lead
}

// fewestChunks is how many pieces of work the estimate calls for.
func (w *work) fewestChunks() int {
	return 1 + w.whole.ContextTokens/max(Thresholds(w.cfg.Spec).Yellow, 1)
}

// taskSpans is the documents with open tasks, less the finished sections at either
// end, the closing asides and, where room is short, long stretches that hold nothing to do.
func (w *work) taskSpans() []span {
	var spans []span
	for n, t := range w.open {
		doc := w.docOf(t.from)
		isLong := func(gap span) bool {
			crowded := w.whole.Status != Green || w.readLimit(w.tally(doc.blocks)) != WithinLimit
			return crowded && w.tokens(w.tally(gap)) > w.cfg.Spec.ReadLimit.Warn/4
		}
		if n == 0 || w.docOf(w.open[n-1].from) != doc {
			head := span{doc.blocks.from, w.cutBefore(n)}
			if !isLong(head) && !w.holdsTask(head) {
				head.to = head.from
			}
			spans = append(spans, span{head.to, doc.blocks.to})
		}
		last, gap := &spans[len(spans)-1], span{t.to, doc.blocks.to}
		isTail := n+1 == len(w.open) || w.docOf(w.open[n+1].from) != doc
		if !isTail {
			gap.to = w.cutBefore(n + 1)
		}
		for isTail && gap.to > gap.from && w.isAside(gap.to-1) {
			gap.to--
			last.to = gap.to
		}
		if isLong(gap) || isTail && w.holdsTask(gap) {
			if last.to = gap.from; !isTail {
				spans = append(spans, span{gap.to, doc.blocks.to})
			}
		}
	}
	return spans
}

// cutBefore is where a chunk starts if open task n is its first: at the outermost
// heading over the task that is over no earlier open one.
func (w *work) cutBefore(n int) int {
	at, doc := w.open[n].from, w.docOf(w.open[n].from)
	after := doc.blocks.from
	if n > 0 {
		after = max(after, w.open[n-1].to)
	}
	if at > after && w.introduces(at-1) {
		at--
	}
	for h := range w.headingsOver(w.open[n].from) {
		if h >= after && w.blocks[h].level >= doc.level {
			at = h
		}
	}
	return at
}

// holdsTask reports whether any task, open or finished, reaches into s.
func (o *outline) holdsTask(s span) bool { return len(tasksIn(o.tasks, s)) > 0 }

func tasksIn(tasks []task, s span) []task {
	if s.from >= s.to {
		return nil
	}
	tasks = tasks[sort.Search(len(tasks), func(n int) bool { return tasks[n].to > s.from }):]
	return tasks[:sort.Search(len(tasks), func(n int) bool { return tasks[n].from >= s.to })]
}

// share is the part of the work that some lines list, from 0 to 1.
func (w *work) share(spans ...span) float64 {
	sum := 0.0
	for _, s := range spans {
		sum += w.weights[s.to] - w.weights[s.from]
	}
	if sum == 0 {
		return 0
	}
	return sum / w.weights[len(w.blocks)]
}

// fileTally is what the file of a chunk holds.
func (w *work) fileTally(spans ...span) tally {
	t := w.tally(spans...).plus(w.header)
	if w.share(spans...) > 0 {
		t = t.plus(w.tally(without(w.copied[w.docOf(spans[0].from)], spans)...))
	}
	return t
}

// chunkVerdict gives a chunk its share of the feature, so that the chunks add up to it.
func (w *work) chunkVerdict(spans ...span) Verdict {
	t := w.fileTally(spans...)
	v := w.verdict(t)
	if w.cfg.Profile != config.Classic {
		share := w.share(spans...)
		v.Estimate, v.ContextTokens = w.whole.Estimate.times(share), v.SpecTokens+round(share*w.load)
		v.Status = StatusOf(v.ContextTokens, Thresholds(w.cfg.Spec))
	}
	if w.readLimit(t) == OverLimit {
		v.Status = Red
	}
	return v
}

// fits also asks that the chunk's file pass a check by itself, since it may be committed.
func (w *work) fits(s span) bool {
	t := w.fileTally(s)
	if w.readLimit(t) != WithinLimit {
		return false
	}
	if w.cfg.Profile != config.Classic && (w.whole.Status == Green || w.share(s) == 0) {
		return true
	}
	return w.verdict(t).Status == Green && w.chunkVerdict(s).Status == Green
}
