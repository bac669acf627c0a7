package githubtest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"time"
)

// LogDownload is the operation under which [Server.Calls] lists the fetching of a log from its own host.
const LogDownload = "download a log"

// A Log is a finished job with what it printed.
type Log struct {
	ID         int64
	Job        string // its name
	Attempt    int    // default 1
	Conclusion string // default success
	Started    time.Time
	Took       time.Duration // default a minute
	Text       string
	Open       func() io.Reader // in place of Text, for a log too long to hold
	Expired    bool
}

// AddLog adds a job to a run, whose attempt it raises if need be.
func (r *Repo) AddLog(runID int64, log Log) Log {
	s := r.server
	defer s.lock()()
	run := r.run(runID)
	log.ID, log.Attempt, log.Conclusion = s.nextID(), max(log.Attempt, 1), cmp.Or(log.Conclusion, "success")
	log.Started = cmp.Or(log.Started, run.CreatedAt.Add(time.Duration(log.Attempt-1)*time.Hour))
	run.logs, run.Attempt = append(run.logs, &log), max(run.Attempt, log.Attempt)
	if s.logHost == nil {
		s.logHost = httptest.NewServer(http.HandlerFunc(s.serveLog))
	}
	return log
}

func (s *Server) closeLogHost() {
	s.mu.Lock()
	host := s.logHost
	s.mu.Unlock()
	if host != nil {
		host.Close()
	}
}

// runPulls names a run's pull request, as GitHub does unless it comes from a fork.
func (r *Repo) runPulls(run *Run) []object {
	if run.Pull == 0 || r.must(run.Pull).Pull.Fork {
		return []object{}
	}
	return []object{{"number": run.Pull}}
}

func (s *Server) listLoggedJobs(x *exchange, run *Run) reply {
	logs := slices.DeleteFunc(slices.Clone(run.logs), func(log *Log) bool {
		return log.Attempt < run.Attempt && x.URL.Query().Get("filter") != "all"
	})
	return ok(object{"total_count": len(logs), "jobs": page(s, x, logs, func(log *Log) object {
		return object{
			"id": log.ID, "name": log.Job, "run_attempt": log.Attempt, "status": "completed", "conclusion": log.Conclusion,
			"started_at": log.Started.Truncate(time.Second), "completed_at": log.Started.Add(cmp.Or(log.Took, time.Minute)).Truncate(time.Second),
			"html_url": fmt.Sprintf("%s/job/%d", x.repo.runURL(run), log.ID),
		}
	})})
}

func (r *Repo) log(id int64) *Log {
	for _, run := range r.runs {
		if i := slices.IndexFunc(run.logs, func(log *Log) bool { return log.ID == id }); i >= 0 {
			return run.logs[i]
		}
	}
	return nil
}

func (s *Server) getJobLog(x *exchange) reply {
	log := x.repo.log(x.id("job_id"))
	switch {
	case log == nil || log.Conclusion == "skipped":
		return notFound()
	case log.Expired:
		return refuse(http.StatusGone, "Gone")
	}
	x.header.Set("Location", fmt.Sprintf("%s/%s/%s?job=%d&sig=signature", s.logHost.URL, x.repo.owner, x.repo.name, log.ID))
	return reply{status: http.StatusFound}
}

// serveLog is the other host, which must never see a token.
func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.ParseInt(r.URL.Query().Get("job"), 10, 64)
	call := Call{Operation: LogDownload, Method: r.Method, Path: r.URL.Path, Status: http.StatusOK}

	s.mu.Lock()
	if r.Header.Get("Authorization") != "" {
		s.violations = append(s.violations, "a token was sent to the host of the logs")
	}
	log, onCall := s.repos[strings.ToLower(r.URL.Path[1:])].log(id), s.onCall
	if fault := s.strike(call); fault != nil {
		call.Status = fault.reply(w.Header()).status
	}
	s.calls = append(s.calls, call)
	s.mu.Unlock()

	if onCall != nil {
		onCall(call)
	}
	w.WriteHeader(call.Status)
	if log.Open != nil {
		_, _ = io.Copy(w, log.Open()) // the caller may have gone
	} else {
		_, _ = io.WriteString(w, log.Text)
	}
}

func (s *Server) listOrgRepos(x *exchange) reply {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.repos)), func(name string) bool {
		return !strings.EqualFold(s.repos[name].owner, x.params["org"])
	})
	if len(names) == 0 {
		return notFound()
	}
	return ok(page(s, x, names, func(name string) object { return s.repos[name].render() }))
}
