package githubtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

const (
	ghesPrefix      = "/api/v3"
	maxRequestBytes = 100 << 20
	hourlyQuota     = 5000
)

// object is JSON on its way out.
type object = map[string]any

// An exchange is a request on its way through the fake.
type exchange struct {
	*http.Request
	operation *operation
	params    map[string]string
	body      []byte
	header    http.Header // of the reply

	caller credential
	repo   *Repo  // if the path names one
	issue  *Issue // likewise
}

// A reply's body is encoded as JSON, unless it is nil or a []byte.
type reply struct {
	status int
	body   any
}

func ok(body any) reply      { return reply{http.StatusOK, body} }
func created(body any) reply { return reply{http.StatusCreated, body} }
func notFound() reply        { return refuse(http.StatusNotFound, "Not Found") }

func refuse(status int, message string) reply {
	return reply{status, object{"message": message, "documentation_url": "https://docs.github.com/rest", "status": strconv.Itoa(status)}}
}

func invalid(message string) reply { return refuse(http.StatusUnprocessableEntity, message) }

// failedValidation is the other shape of a 422, with the reason in a list.
func failedValidation(detail object) reply {
	return reply{http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{detail}}}
}

// decode reads the body, whose shape has been checked against the description.
func (x *exchange) decode(into any) { _ = json.Unmarshal(x.body, into) }

func (x *exchange) id(param string) int64 {
	id, _ := strconv.ParseInt(x.params[param], 10, 64) // 0 is nothing's id
	return id
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.URL.Path, "/settings/apps/new") {
		s.acceptManifest(w, r)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		return // the caller has gone, perhaps killed by its test
	}
	x := &exchange{Request: r, body: body, header: w.Header()}
	x.operation, x.params = route(r.Method, s.byName(s.apiPath(r)))
	var violation error
	if x.operation == nil {
		violation = errors.New("the fake has no such endpoint")
	} else if !s.options.Unchecked {
		violation = x.validate()
	}

	s.mu.Lock()
	answer, call, drop := s.answer(x, violation)
	data := encode(answer.body, x.header) // while the lock still guards what the body points to
	data = s.settle(x, &call, data)
	s.calls = append(s.calls, call)
	onCall := s.onCall
	s.mu.Unlock()

	if onCall != nil {
		onCall(call)
	}
	if drop {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(call.Status)
	_, _ = w.Write(data) // JSON or a raw file, for a caller that may have gone
}

// apiPath is the escaped path below the API's base, or "" outside it.
func (s *Server) apiPath(r *http.Request) string {
	path := r.URL.EscapedPath()
	switch below, found := strings.CutPrefix(path, ghesPrefix); {
	case !s.options.GHES:
		return path
	case path == "/api/graphql":
		return "/graphql"
	case found && below != "/graphql":
		return below
	}
	return ""
}

func (s *Server) answer(x *exchange, violation error) (answer reply, call Call, drop bool) {
	call = Call{Method: x.Method, Path: x.URL.Path}
	x.header.Set("X-RateLimit-Limit", strconv.Itoa(hourlyQuota))
	x.header.Set("X-RateLimit-Remaining", strconv.Itoa(hourlyQuota-len(s.calls)%hourlyQuota))
	if violation != nil {
		s.violations = append(s.violations, fmt.Sprintf("%s %s: %v", x.Method, x.URL.Path, violation))
		answer = refuse(http.StatusBadRequest, violation.Error())
	} else {
		call.Operation = x.operation.id
		fault := s.strike(call)
		if fault == nil || fault.Lost {
			answer = s.carryOut(x)
			call.Changed = x.repo != nil && x.Method != http.MethodGet && answer.status < http.StatusMultipleChoices
		}
		if fault != nil {
			answer, drop = fault.reply(x.header), fault.Drop
		}
	}
	call.Status = answer.status
	return answer, call, drop
}

func (s *Server) carryOut(x *exchange) reply {
	var known bool
	if x.caller, known = s.authenticate(x.Header.Get("Authorization")); !known {
		return refuse(http.StatusUnauthorized, "Bad credentials")
	}
	if s.exhausted(x) {
		return refuse(http.StatusForbidden, "API rate limit exceeded")
	}
	if owner, named := x.params["owner"]; named && x.operation.needs != anyRepo {
		if x.repo = s.repos[strings.ToLower(owner+"/"+x.params["repo"])]; x.repo == nil {
			return s.redirect(x, owner+"/"+x.params["repo"])
		}
	}
	for _, param := range []string{"issue_number", "pull_number"} {
		if _, named := x.params[param]; !named {
			continue
		}
		switch x.issue = x.repo.find(int(x.id(param))); {
		case x.issue == nil, param == "pull_number" && x.issue.Pull == nil:
			return notFound()
		case x.issue.deleted:
			return refuse(http.StatusGone, "This issue was deleted")
		}
	}
	if refusal := s.authorise(x); refusal.status != 0 {
		return refusal
	}
	return x.operation.handle(s, x)
}

func encode(body any, header http.Header) []byte {
	switch body := body.(type) {
	case nil:
		return nil
	case []byte:
		header.Set("Content-Type", "application/vnd.github.raw+json")
		return body
	}
	header.Set("Content-Type", "application/json; charset=utf-8")
	return marshal(body)
}

func marshal(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return out.Bytes()
}

// page renders the page of a list that the request asks for, and links to the next.
func page[Item any](s *Server, x *exchange, items []Item, render func(Item) object) []object {
	number, _ := strconv.Atoi(x.URL.Query().Get("page"))
	number, size := max(number, 1), s.pageSize(x)
	start := min((number-1)*size, len(items))
	end := min(start+size, len(items))
	if end < len(items) {
		x.linkNext("page", strconv.Itoa(number+1))
	}
	return each(items[start:end], render)
}

func (s *Server) pageSize(x *exchange) int {
	size, err := strconv.Atoi(x.URL.Query().Get("per_page"))
	if err != nil || size < 1 {
		size = 30
	}
	if s.options.PageSize > 0 {
		size = min(size, s.options.PageSize)
	}
	return min(size, 100)
}

func (x *exchange) linkNext(key, value string) {
	query := x.URL.Query()
	query.Set(key, value)
	x.header.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, x.Host, x.URL.EscapedPath(), query.Encode()))
}

func each[Item any](items []Item, render func(Item) object) []object {
	rendered := make([]object, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return rendered
}
