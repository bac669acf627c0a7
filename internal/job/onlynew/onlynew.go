// Package onlynew decides how much of a pull request a review must read, for the rule key only_new.
//
// Each review leaves a [Fingerprint] of every file's patch against the base branch. [Decide] compares
// the pull request with the fingerprint of the last review that really happened. Commits play no
// part, so a rebase, a force-push or a merge of the base is not a change in itself.
//
// A review that read only some files still leaves the fingerprint of them all, because the review
// before it vouches for the rest. That holds only if every doubt leads to a whole review, and so it does.
package onlynew

import (
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
)

// A Change is a pull request as it is about to be reviewed.
type Change struct {
	Files []github.ChangedFile // at the head under review; nil unless all are known
	Base  string               // the branch
	// Reviewer tells the agents of one job apart, such as the legs of a matrix. None vouches for another.
	Reviewer string

	Action string // of the event
	Rerun  bool
	Fork   bool
}

// A Review is an earlier one that really happened.
type Review struct {
	Fingerprint Fingerprint
	// Passed says that its job is known to have ended green.
	Passed bool
}

// An Extent is how much a review reads.
type Extent int

// The extents.
const (
	Whole Extent = iota
	Part
	Nothing
)

// A Decision says what to review, and why.
type Decision struct {
	Extent Extent
	Files  []github.ChangedFile // to review; nil for a whole review of files that are not known
	// Dropped counts the paths that the pull request changed at the last review, and no longer does.
	Dropped int
	Reason  string
}

// Decide compares a change with the job's earlier reviews of the pull request, which come oldest first.
func Decide(c Change, earlier []Review) Decision {
	last, reviewed := lastBy(c.Reviewer, earlier)
	base, seen, readable := last.Fingerprint.parse()
	switch {
	case c.Fork:
		return c.Whole("it comes from a fork, whose author may control the record of earlier reviews")
	case c.Rerun:
		return c.Whole("this is a re-run")
	case c.Action == "ready_for_review":
		return c.Whole("it has just been marked ready for review")
	case c.Fingerprint() == "":
		return c.Whole(fmt.Sprintf("its files could not all be compared (the limit is %d)", MaxFiles))
	case !reviewed:
		return c.Whole("the ledger shows no finished review of it by this job")
	case !readable:
		return c.Whole("the ledger does not show which patches the last review saw")
	case base != hash(labelLength, c.Base):
		return c.Whole("its base branch has changed")
	case !last.Passed: // what made the check red may be in a file that has not changed
		return c.Whole("the job of the last review failed, or is not yet known to have passed")
	}
	return c.since(seen)
}

// Whole is the decision to review everything. The reason follows the word "because".
func (c Change) Whole(because string) Decision {
	return Decision{Extent: Whole, Files: c.Files, Reason: "The whole pull request is reviewed, because " + because + "."}
}

// lastBy passes over the reviews that are known to be another reviewer's.
func lastBy(reviewer string, earlier []Review) (_ Review, found bool) {
	for _, review := range slices.Backward(earlier) {
		if _, _, readable := review.Fingerprint.parse(); !readable || review.Fingerprint.isBy(reviewer) {
			return review, true
		}
	}
	return Review{}, false
}

// since finds what differs from the marks that the last review left.
func (c Change) since(seen []string) Decision {
	d := Decision{Extent: Part, Files: []github.ChangedFile{}}
	gone := slices.Clone(seen)
	for _, file := range c.Files {
		mark := markOf(file)
		i := slices.Index(gone, mark)
		if i < 0 {
			d.Files = append(d.Files, file)
			i = slices.IndexFunc(gone, func(old string) bool { return old[:pathLength] == mark[:pathLength] })
		}
		if i >= 0 {
			gone = slices.Delete(gone, i, i+1)
		}
	}
	d.Dropped = len(gone)
	switch {
	case d.Paths() == "":
		return c.Whole("the names of its changed files are too long to pass on")
	case len(d.Files) == len(c.Files):
		d.Reason = "Every file's patch has changed since the last review."
	case len(d.Files) > 0:
		d.Reason = fmt.Sprintf("The review is of the %d of %s whose patch has changed since the last one.",
			len(d.Files), text.Count(len(c.Files), "file"))
	case d.Dropped > 0:
		d.Reason = fmt.Sprintf("The review is only of what follows from taking %s out of the pull request.",
			text.Count(d.Dropped, "file"))
	default:
		d.Extent = Nothing
		d.Reason = "No file's patch has changed since the last review."
	}
	return d
}
