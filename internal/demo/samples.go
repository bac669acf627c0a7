package demo

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// payloads has the webhooks' bodies. Each time in them is "$NOW", because the server refuses an old request.
//
//go:embed samples/*.json
var payloads embed.FS

//go:embed samples/usage-billing.md
var sampleSpec []byte

const specPath = "docs/specs/usage-billing.md"

// A sample is one webhook, and the sentence that introduces it.
type sample struct {
	file  string
	event string
	story string
}

var samples = []sample{
	{"fix-requested.json", event.IssueCommented, `Somebody comments "@claude fix this" on #41, a small bug report.`},
	{"epic-opened.json", event.Issues, `Somebody opens #42, "Support several currencies", an epic in three phases.`},
	{"split-requested.json", event.IssueCommented, `They comment "/scopefit split" on it.`},
	{"spec-proposed.json", event.PullRequest, "Pull request #46 adds a long spec, " + specPath + "."},
}

// SendSamples sends the sample webhooks, one after another, and reports what came of each.
func (d *Demo) SendSamples(ctx context.Context) (doc.Doc, error) {
	report := doc.Doc{doc.Paragraph(doc.Plain(
		"This is scopefit's server, answering sample webhooks. GitHub is simulated, and no agent runs."))}
	for i, s := range samples {
		h, err := d.deliver(ctx, s)
		if err != nil {
			return nil, fmt.Errorf("the demo's sample %s: %w", s.file, err)
		}
		report = append(report, doc.Titled(fmt.Sprintf("%d. %s", i+1, s.story), doc.List(describe(h.effects)...)))
	}
	return report, nil
}

// deliver sends a sample, and waits until the bot has handled it.
func (d *Demo) deliver(ctx context.Context, s sample) (handled, error) {
	if err := d.post(ctx, s); err != nil {
		return handled{}, err
	}
	select {
	case h := <-d.handled:
		return h, h.err
	case <-d.stopped:
		return handled{}, errors.New("the server stopped")
	case <-ctx.Done():
		return handled{}, ctx.Err()
	}
}

// post signs and sends a webhook as GitHub does.
func (d *Demo) post(ctx context.Context, s sample) error {
	body, err := payloads.ReadFile("samples/" + s.file)
	if err != nil {
		return err
	}
	body = bytes.ReplaceAll(body, []byte("$NOW"), []byte(time.Now().UTC().Format(time.RFC3339)))
	signature := hmac.New(sha256.New, []byte(d.secret))
	signature.Write(body)

	req, err := http.NewRequestWithContext(ctx, http.MethodPost, d.webhookURL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("X-GitHub-Event", s.event)
	req.Header.Set("X-GitHub-Delivery", rand.Text())
	req.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", signature.Sum(nil)))
	direct := http.Client{Transport: &http.Transport{DisableKeepAlives: true}} // The default one reads proxy settings.
	resp, err := direct.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusAccepted {
		return fmt.Errorf("the server answered %s", resp.Status)
	}
	return nil
}
