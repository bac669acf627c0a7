package githubtest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// An allowance is one installation's or one token's calls in the current hour.
type allowance struct {
	used  int
	reset time.Time
}

// Counted is how many of the calls GitHub would charge to a quota: a 304 is free, as are the App's own.
func Counted(calls []Call) (counted int) {
	for _, call := range calls {
		if call.Counted {
			counted++
		}
	}
	return counted
}

// allowanceOf returns nil for the App's key, which has a quota of its own.
func (s *Server) allowanceOf(x *exchange) *allowance {
	caller, _ := s.authenticate(x.Header.Get("Authorization"))
	if caller.isAppKey {
		return nil
	}
	who := caller.login
	if caller.installation != nil {
		who = fmt.Sprint(caller.installation.id)
	}
	if s.allowances[who] == nil || s.now().After(s.allowances[who].reset) {
		s.allowances[who] = &allowance{reset: s.now().Add(s.options.QuotaPeriod).Truncate(time.Second)}
	}
	return s.allowances[who]
}

// exhausted reports whether the caller has used up [Options.Quota].
func (s *Server) exhausted(x *exchange) bool {
	if s.options.Quota == 0 {
		return false
	}
	a := s.allowanceOf(x)
	return a != nil && a.used >= s.options.Quota
}

// settle turns a reply that the caller has already into a 304, and charges any other to the caller's quota.
func (s *Server) settle(x *exchange, call *Call, data []byte) []byte {
	if x.Method == http.MethodGet && call.Status == http.StatusOK {
		hash := sha256.New()
		hash.Write(data)
		if s.options.PageSize > 0 { // the client cannot tell that so short a page is full
			hash.Write([]byte(x.header.Get("Link")))
		}
		etag := fmt.Sprintf(`W/"%x"`, hash.Sum(nil))
		x.header.Set("ETag", etag)
		x.header.Set("Cache-Control", "private, max-age=60")
		if x.Header.Get("If-None-Match") == etag {
			call.Status, data = http.StatusNotModified, nil
			x.header.Del("Link")
		}
	}
	call.Counted = call.Status != http.StatusNotModified && !x.caller.isAppKey
	if s.options.Quota == 0 {
		return data
	}
	if a := s.allowanceOf(x); a != nil {
		if call.Counted {
			a.used++
		}
		x.header.Set("X-RateLimit-Limit", strconv.Itoa(s.options.Quota))
		x.header.Set("X-RateLimit-Remaining", strconv.Itoa(max(0, s.options.Quota-a.used)))
		x.header.Set("X-RateLimit-Reset", strconv.FormatInt(a.reset.Unix(), 10))
	}
	return data
}
