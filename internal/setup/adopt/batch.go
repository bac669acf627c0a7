package adopt

import (
	"errors"
	"maps"
	"slices"

	"github.com/scopefit/scopefit/internal/workflow"
)

// A batch is some agent steps of one file. They are edited together, so that
// the file is parsed once for each kind of edit, and not once for each step.
type batch struct {
	*file
	numbers []int        // of the steps, among the file's sites
	changed map[int]bool // the numbers of those that have been edited
}

func (b batch) steps() (steps []site) {
	for _, number := range b.numbers {
		steps = append(steps, b.sites[number])
	}
	return steps
}

// where narrows the batch to the steps that match.
func (b batch) where(match func(site) bool) batch {
	b.numbers = slices.DeleteFunc(slices.Clone(b.numbers), func(number int) bool { return !match(b.sites[number]) })
	return b
}

// in returns the same steps in a later version of the file.
func (b batch) in(later *file) batch {
	b.file = later
	return b
}

// edit makes each change in turn, to all of the steps.
func (b batch) edit(changes ...func(site) []edit) (_ batch, err error) {
	for _, change := range changes {
		var edits []edit
		for _, s := range b.steps() {
			for _, e := range change(s) {
				b.changed[s.number] = true
				if !slices.Contains(edits, e) { // two steps may want the same permission
					edits = append(edits, e)
				}
			}
		}
		if b, err = b.edited(edits); err != nil {
			return b, err
		}
	}
	return b, nil
}

var errLayout = errors.New("this step is written in a way that cannot be edited safely; " +
	"write it as a plain block of keys, or edit it by hand as the Action's manual shows")

func (b batch) edited(edits []edit) (batch, error) {
	if len(edits) == 0 {
		return b, nil
	}
	text, ok := b.apply(edits)
	if len(text) > workflow.MaxBytes {
		return b, errors.New("the file would grow past the most that scopefit reads; split it")
	}
	later, err := parse(b.Path, text)
	if !ok || err != nil || len(later.sites) != len(b.sites) {
		return b, errLayout
	}
	return b.in(later), nil
}

// An outcome is a file after an operation on its agent steps, which are known by their numbers.
type outcome struct {
	*file
	changed map[int]bool
	refused map[int]error
}

// operate tries all steps at once. If that fails it tries each half, and so
// on, so that a step which is refused does not hold up the rest.
func (f *file) operate(operation func(batch) (batch, error)) outcome {
	result := outcome{f, map[int]bool{}, map[int]error{}}
	var try func(numbers []int)
	try = func(numbers []int) {
		switch after, err := operation(batch{result.file, numbers, map[int]bool{}}); {
		case err == nil:
			result.file = after.file
			maps.Copy(result.changed, after.changed)
		case len(numbers) == 1:
			result.refused[numbers[0]] = err
		default:
			try(numbers[:len(numbers)/2])
			try(numbers[len(numbers)/2:])
		}
	}
	var all []int
	for number := range f.sites {
		all = append(all, number)
	}
	try(all)
	return result
}
