// Package dashboard serves one read-only page about what the server has been asked and what came of it.
//
// The page is rendered here, charts included, and has no script. Whoever mounts it checks who may see it.
package dashboard

import (
	"bytes"
	"context"
	"embed"
	"html/template"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/store"
	"github.com/scopefit/scopefit/internal/text/chart"
)

// Source is what the page is drawn from. Its lists come newest first.
type Source interface {
	Repositories(ctx context.Context) ([]store.Repository, error)
	Requests(ctx context.Context, f store.Filter) ([]request.Request, error)
	FailedStarts(ctx context.Context, f store.Filter) ([]request.Request, error)
	Deliveries(ctx context.Context, f store.Filter) ([]store.Delivery, error)
}

// Limits that keep the page quick however busy the server is.
const (
	maxRequests   = 5000 // behind the figures, the charts and the list
	maxPoints     = 500
	maxRows       = 25 // on a page of the list
	maxEvents     = 12 // in each of their lists
	maxSpends     = 6  // by workflow, and by model
	maxPlans      = 6
	maxValueChars = 400 // of a parameter, which may be the address of an issue
)

// policy lets the page load its own style sheet and icon and nothing else, whatever text ends up in it.
const policy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

var (
	//go:embed assets
	assets embed.FS
	//go:embed page.html
	pageTemplate string
)

type dashboard struct {
	source   Source
	log      *slog.Logger
	template *template.Template
}

// New returns the handler of "/" and "/assets/".
func New(source Source, log *slog.Logger) http.Handler {
	d := dashboard{source, log, template.Must(template.New("page").Funcs(templateFuncs()).Parse(pageTemplate))}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", d.servePage)
	routes.HandleFunc("GET /assets/chart.css", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "chart.css", time.Time{}, strings.NewReader(chart.Style))
	})
	routes.Handle("GET /assets/{file}", http.FileServerFS(assets))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		routes.ServeHTTP(w, r)
	})
}

func (d dashboard) servePage(w http.ResponseWriter, r *http.Request) {
	q, mistake := parseQuery(r.URL.Query())
	p, status := page{query: q, Now: time.Now().UTC()}, http.StatusOK
	if mistake != nil {
		p.Mistake, status = mistake.Error(), http.StatusBadRequest
	}
	if err := p.load(r.Context(), d.source); err != nil {
		d.log.Error("The dashboard cannot read the database", "error", err)
		http.Error(w, "The database cannot be read; the server's log says why.", http.StatusServiceUnavailable)
		return
	}
	var html bytes.Buffer
	if err := d.template.Execute(&html, p); err != nil {
		d.log.Error("The dashboard cannot be drawn", "error", err)
		http.Error(w, "The page cannot be drawn; the server's log says why.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // the browser may have gone
}
