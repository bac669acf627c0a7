package spec

import (
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// maxAdvisedPlaces is how many files, or blocks, get advice of their own.
const maxAdvisedPlaces = 5

// recommend says what to do, the main thing first. The sentences are plain
// text, and may hold a path.
func recommend(f *Feature, cfg config.Spec) []string {
	advice := []string{mainAdvice(f)}
	if f.Finished() {
		return advice
	}
	advice = append(advice, firstFew(missingWork(f), maxAdvisedPlaces)...)
	if f.InChunks() {
		return append(advice, firstFew(uncuttable(f), maxAdvisedPlaces)...)
	}
	var files []string
	for _, file := range f.Files {
		switch size, limit := text.Commas(file.Tokens), text.Commas(cfg.ReadLimit.Max); {
		case file.ReadLimit == OverLimit:
			files = append(files, fmt.Sprintf("%s has %s tokens, over the read limit of %s.", file.Path, size, limit))
		case file.ReadLimit == NearLimit:
			files = append(files, fmt.Sprintf("%s has %s tokens, near the read limit of %s; split it before it grows.", file.Path, size, limit))
		case file.Claimed != "" && file.Claimed != f.Status && !f.Acknowledged && len(f.Files) == 1 && !carriesShare(file, f.Status):
			files = append(files, fmt.Sprintf("The verdict header says %s, which is out of date; make it %s", file.Claimed, f.Header()))
		}
	}
	advice = append(advice, files[:min(len(files), maxAdvisedPlaces)]...)
	advice = append(advice, firstFew(uncuttable(f), maxAdvisedPlaces)...)

	if f.NeedsSplit() && !f.Acknowledged {
		switch f.Metrics.CouplingBand {
		case needsHeader:
			if len(f.SharedHeader.Names) > 0 {
				advice = append(advice, "The sections share many names, so give every chunk the plan's shared header.")
			}
		case resistsSplit:
			advice = append(advice, "The sections share most of their names, so they resist splitting; settle the shared types first.")
		}
		if n := f.Coordinator.SubCoordinators; n > 0 {
			advice = append(advice, fmt.Sprintf("One coordinator would be overloaded; use %d sub-coordinators, or fewer chunks.", n))
		}
	}
	if f.Status != Green {
		advice = append(advice, "Repeat the instructions at the start and the end of the prompt, put the specific ask last, compact at 80% full, and commit often.")
	}
	return advice
}

// uncuttable names the blocks that keep a split from fitting.
func uncuttable(f *Feature) (sentences []string) {
	for _, c := range f.Chunks {
		if c.Uncuttable && f.NeedsSplit() {
			sentences = append(sentences, fmt.Sprintf("Lines %s of %s are a single %s, too big to cut (%s tokens); shorten it or break it up.",
				c.Lines, c.Path, c.Unit(), text.Commas(c.Tokens)))
		}
	}
	return sentences
}

func missingWork(f *Feature) (sentences []string) {
	for _, p := range f.Missing() {
		sentences = append(sentences, fmt.Sprintf("In no chunk: %s (%s, line %d).", p.Title, p.Path, p.Start))
	}
	return sentences
}

// splitHelps reports whether running split would improve the verdict, or bring the chunks up to date.
func (f *Feature) splitHelps() bool {
	if f.InChunks() {
		return !slices.ContainsFunc(f.Work(), func(c Chunk) bool { return c.Status.AtLeast(f.Status) })
	}
	return len(f.Missing()) > 0 || f.NeedsSplit() && (len(f.Work()) > 1 || len(f.Work()) == 1 && !f.Work()[0].Uncuttable)
}

// carriesShare allows for the header of a chunk, which counts its share of files that are not here.
func carriesShare(file File, own Status) bool { return isChunk(file.Path) && file.Claimed.AtLeast(own) }

func mainAdvice(f *Feature) string {
	into := ""
	if n := len(f.Work()); n > 1 {
		into = " into " + text.Count(n, "chunk")
	}
	switch {
	case f.Finished():
		return "Every task is ticked, so nothing is left to implement."
	case len(f.Missing()) > 0:
		return "The spec has changed since it was split, and some open work is in no chunk. Split it again: " + f.SplitCommand()
	case f.InChunks() && !f.NeedsSplit():
		return "Its open work is all in chunks that fit. Implement them one at a time."
	case f.InChunks() && !f.Acknowledged:
		return "Its open work is all in chunks, but " + f.Split.heaviest().Path + " is still too big."
	case f.OverReadLimit():
		return "Split it" + into + ": the agent cannot read a file this long at once, and no override lifts that limit."
	case f.Acknowledged:
		return "The author has accepted the risk with the override header."
	case f.Status == Red:
		return "Split it" + into + ", or accept the risk with this first line: " + f.OverrideHeader()
	case f.Status == Orange:
		return "Splitting it" + into + " is advised: it leaves little room for reading, testing and mistakes."
	case f.Status == Yellow:
		return "It fits in one pass, with some care for the context."
	}
	return "Implement it in one pass."
}
