package githubtest

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Fault is a rule for failing requests. The zero value answers every request with 502.
type Fault struct {
	// Which requests. An empty field matches all.
	Operation string // an id of GitHub's description, such as "issues/create-comment"
	Method    string
	Path      string // any part of the path, such as "/dispatches" or "/repos/acme/"

	// How often.
	Skip  int     // let this many through first
	Times int     // then strike this many; 0 is without end
	Rate  float64 // each with this probability; 0 is always

	// What the caller gets.
	Status     int           // default 502, or 403 for a rate limit
	Message    string        // default the status's text
	RetryAfter time.Duration // a secondary rate limit, by the Retry-After header
	ResetIn    time.Duration // a spent quota, by the X-RateLimit headers
	Drop       bool          // no reply at all: the connection is closed
	Lost       bool          // the request is carried out all the same
}

// Fail adds a fault, and returns a function that takes it away. The first fault to strike a request decides.
func (s *Server) Fail(f Fault) (heal func()) {
	defer s.lock()()
	s.faults = append(s.faults, &f)
	return func() {
		defer s.lock()()
		s.remove(&f)
	}
}

func (s *Server) remove(f *Fault) {
	s.faults = slices.DeleteFunc(s.faults, func(other *Fault) bool { return other == f })
}

func (s *Server) strike(call Call) *Fault {
	for _, f := range s.faults {
		switch {
		case cmp.Or(f.Operation, call.Operation) != call.Operation, cmp.Or(f.Method, call.Method) != call.Method, !strings.Contains(call.Path, f.Path):
		case f.Skip > 0:
			f.Skip--
		case f.Rate == 0 || s.random.Float64() < f.Rate:
			if f.Times--; f.Times == 0 {
				s.remove(f)
			}
			return f
		}
	}
	return nil
}

func (f *Fault) reply(header http.Header) reply {
	status, message := http.StatusBadGateway, ""
	if f.ResetIn > 0 {
		status, message = http.StatusForbidden, "API rate limit exceeded"
		header.Set("X-RateLimit-Remaining", "0")
		header.Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(f.ResetIn).Unix(), 10))
	}
	if f.RetryAfter > 0 {
		status, message = http.StatusForbidden, "You have exceeded a secondary rate limit."
		header.Set("Retry-After", strconv.Itoa(int(f.RetryAfter.Seconds())))
	}
	status = cmp.Or(f.Status, status)
	return refuse(status, cmp.Or(f.Message, message, http.StatusText(status)))
}
