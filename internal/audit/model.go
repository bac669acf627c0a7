package audit

import (
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
)

// A ModelChange says that a job went from one model to another.
type ModelChange struct {
	From string    `json:"from"`
	To   string    `json:"to"`
	At   time.Time `json:"time"` // of the first run on the new model
}

func modelOf(run runs.Run) string { return run.Model }

// commonestModel is the model of most of the runs, and of equals the one that ran last.
func commonestModel(all []runs.Run) (model string, share float64) {
	counts := map[string]int{}
	for _, run := range all {
		counts[run.Model]++
		if counts[run.Model] >= counts[model] {
			model = run.Model
		}
	}
	return model, float64(counts[model]) / float64(max(len(all), 1))
}

func latest(all []runs.Run, n int) []runs.Run { return all[max(len(all)-n, 0):] }

// lastModelChange finds when a job took up its present model, with its paid runs on the old model and on the new.
// It finds none in a job that mixes models, as a trial or a matrix does. A stray run on a fallback is overlooked.
func lastModelChange(ofJob []runs.Run) (_ ModelChange, before, after []runs.Run) {
	const (
		strays = 3   // runs on other models that end the search
		mostly = 0.8 // of the runs on each side
	)
	paid := filter(ofJob, func(r runs.Run) bool {
		return r.Model != "" && r.Cost() > 0 && r.Arm == "" && !r.Fork && !r.At.IsZero()
	})
	to, _ := commonestModel(latest(paid, 3))
	first := len(paid)
	var lead, best int // of the present model over the others, counting back from the latest run
	for i, run := range slices.Backward(paid) {
		if run.Model == to {
			lead++
		} else {
			lead--
		}
		if lead > best {
			best = lead
			first = i
		} else if lead <= best-strays {
			break
		}
	}
	from, share := commonestModel(latest(paid[:first], 5))
	if best < 2 || from == to || share < mostly {
		return ModelChange{}, nil, nil
	}
	before = filter(paid[:first], func(r runs.Run) bool { return r.Model == from })
	after = filter(paid[first:], func(r runs.Run) bool { return r.Model == to })
	return ModelChange{from, to, after[0].At}, before, after
}
