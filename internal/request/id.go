package request

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/scopefit/scopefit/internal/event"
)

// givenSuffix ends the ID of a request whose cap a person chose. A dispatched
// workflow must not extend that cap, and has no other input to learn it from.
const givenSuffix = "-given"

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

// CapGiven reports whether a person chose the cap of the request with this ID.
func CapGiven(id string) bool { return strings.HasSuffix(id, givenSuffix) }

// SameID reports whether two IDs are of one request. Whether its cap was given
// can depend on earlier requests, which a job may not be able to see.
func SameID(a, b string) bool {
	return strings.TrimSuffix(a, givenSuffix) == strings.TrimSuffix(b, givenSuffix)
}

var idPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`sf-(\d{1,9})-[0-9a-f]{12}(?:` + givenSuffix + `)?`)
})

// FindID returns the request ID in a run's name and the number of its issue,
// or "" and 0.
func FindID(runName string) (id string, issue int) {
	match := idPattern().FindStringSubmatch(runName)
	if match == nil {
		return "", 0
	}
	issue, _ = strconv.Atoi(match[1]) // nine digits always parse
	return match[0], issue
}
