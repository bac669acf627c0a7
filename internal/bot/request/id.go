package request

import (
	"crypto/sha256"
	"fmt"
	"strconv"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

// A dispatched workflow has no input left for four things that it must know, so
// they end the request's ID: that a person or a rule chose its cap, which must
// not be extended, its side of a trial, that a person overruled its size,
// and that its answer is to become sub-issues.
const (
	givenSuffix     = "-given"
	overruledSuffix = "-overruled"
	breakdownSuffix = "-split"
)

// NewID returns the request_id of a key, such as "sf-12-9f2c41d07ab3". It is
// the same on every call, so that a run can be found without a database.
func NewID(ref event.Ref, key string, capGiven bool) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", ref.Repo.ID, ref.Number, key))
	id := fmt.Sprintf("sf-%d-%x", ref.Number, sum[:6])
	if capGiven {
		id += givenSuffix
	}
	return id
}

// Marked returns r with an ID that tells its run what was decided of it.
func (r Request) Marked(fixedCap bool, arm agent.Arm) Request {
	r.ID, r.Arm = NewID(r.Ref, r.Key, fixedCap), arm
	if arm != "" {
		r.ID += "-" + string(arm)
	}
	if r.Size.Overruled {
		r.ID += overruledSuffix
	}
	if r.Breakdown {
		r.ID += breakdownSuffix
	}
	return r
}

// CapGiven reports whether the cap of the request with this ID was chosen, not sized.
func CapGiven(id string) bool {
	match := idPattern().FindStringSubmatch(id)
	return match != nil && match[3] != ""
}

// ArmOf returns the side of a trial that the request with this ID is on.
func ArmOf(id string) agent.Arm {
	if match := idPattern().FindStringSubmatch(id); match != nil {
		return agent.Arm(match[4])
	}
	return ""
}

// Overruled reports whether a person overruled the size of the request with this ID.
func Overruled(id string) bool {
	match := idPattern().FindStringSubmatch(id)
	return match != nil && match[5] != ""
}

// IsBreakdown reports whether the request with this ID asks an agent for sub-issues.
func IsBreakdown(id string) bool {
	match := idPattern().FindStringSubmatch(id)
	return match != nil && match[6] != ""
}

// SameID reports whether two IDs are of one request. Their endings can depend
// on earlier requests and rules, which a job may not be able to see.
func SameID(a, b string) bool {
	return idPattern().ReplaceAllString(a, "$1") == idPattern().ReplaceAllString(b, "$1")
}

var idPattern = text.Pattern(fmt.Sprintf(`(sf-(\d{1,9})-[0-9a-f]{12})(%s)?(?:-(%s|%s))?(%s)?(%s)?`,
	givenSuffix, agent.Usual, agent.Tried, overruledSuffix, breakdownSuffix))

// FindID returns the request ID in a run's name and the number of its issue,
// or "" and 0.
func FindID(runName string) (id string, issue int) {
	match := idPattern().FindStringSubmatch(runName)
	if match == nil {
		return "", 0
	}
	issue, _ = strconv.Atoi(match[2]) // nine digits always parse
	return match[0], issue
}
