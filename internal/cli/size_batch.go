package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// maxRequestLine leaves room for a request at its limit with every byte escaped.
const maxRequestLine = 8 * sizing.MaxBytes

// A requestLine is one line of input to size --batch. The id goes back as it
// came, whether text or a number.
type requestLine struct {
	ID          json.RawMessage `json:"id"`
	Title       *string         `json:"title"`
	Body        *string         `json:"body"`
	Comment     string          `json:"comment"`
	Mode        string          `json:"mode"`
	Thread      *float64        `json:"thread"` // data frames write 6 as 6.0
	GitHubTools *bool           `json:"github_tools"`
}

type sizedLine struct {
	ID json.RawMessage `json:"id"`
	*policy.Summary
	Error string `json:"error,omitempty"`
}

// batchOpinions lets lines with the same issue share one question to the model.
type batchOpinions map[string]sizing.Opinion

func (b batchOpinions) Put(version string, opinion sizing.Opinion) { b[version] = opinion }

func (b batchOpinions) Get(version string) (sizing.Opinion, bool) {
	opinion, found := b[version]
	return opinion, found
}

// sizeBatch sizes each line in the setting that the flags give.
func (a *app) sizeBatch(ctx context.Context, path, dir string, setting policy.Work, cfg config.Config, adviser *bot.Adviser) error {
	if adviser != nil {
		adviser.Cache = batchOpinions{}
	}
	if path == "-" && a.interactive() {
		return errors.New("--batch reads JSON Lines; give a file, or pipe them in")
	}
	input, err := a.open(path)
	if err != nil {
		return err
	}
	defer input.Close()

	out, log := a.jsonLines(), a.decisionLog()
	sources := a.sizeSources(specIn(dir, cfg), adviser, cfg)
	read, failed := 0, 0
	for line, err := range text.Lines(input, maxRequestLine) {
		if err != nil {
			return fmt.Errorf("reading line %d: %w", line.Number, err)
		}
		if line.Warning != nil {
			a.warn(fmt.Sprintf("line %d: %v", line.Number, line.Warning))
		}
		read++
		var in requestLine
		req, err := in.parse(line, setting)
		var decision policy.Decision
		if err == nil {
			decision, err = sources.Decide(ctx, &req, agent.Limits{}, cfg)
		}
		sized := sizedLine{ID: in.ID}
		if err != nil {
			failed++
			sized.Error = fmt.Sprintf("line %d: %v", line.Number, err)
		} else {
			sized.Summary = new(decision.Summary())
			sized.Log(log)
		}
		if err := out.Encode(sized); err != nil {
			return outside(err)
		}
	}
	if spent := adviser.Spent(); spent.Questions > 0 {
		log.Info(spent.String(), "questions", spent.Questions, "cost_usd", spent.USD)
	}
	if read == 0 {
		a.warn("the input has no requests")
	}
	if failed > 0 {
		return fmt.Errorf(`%s could not be sized; see "error" in the output`, text.Count(failed, "line"))
	}
	return nil
}

func (in *requestLine) parse(line text.Line, req policy.Work) (policy.Work, error) {
	if line.Err != nil {
		return req, line.Err
	}
	if strings.HasPrefix(line.Text, "[") {
		return req, errors.New(`a JSON list, not one object a line; convert it with jq -c '.[]'`)
	}
	if !strings.HasPrefix(line.Text, "{") {
		return req, errors.New(`not a JSON object; write one such as {"id": "1", "title": "…", "body": "…"} on each line`)
	}
	data := []byte(line.Text)
	err := text.ExplainJSON(data, json.Unmarshal(data, in))
	if err != nil {
		return req, err
	}
	if in.Title == nil && in.Body == nil && in.Comment == "" {
		return req, errors.New(`there is no request; give a "title" or a "body"`)
	}
	req.Title, req.Body, req.Comment = *cmp.Or(in.Title, new("")), *cmp.Or(in.Body, new("")), in.Comment
	if in.Thread != nil {
		if req.Thread = int(*in.Thread); req.Thread < 0 || float64(req.Thread) != *in.Thread {
			return req, errors.New(`"thread" is a count of messages; give a whole number, 0 or more`)
		}
	}
	if in.GitHubTools != nil {
		req.GitHubTools = *in.GitHubTools
	}
	switch {
	case len(req.Title)+len(req.Body)+len(req.Comment) > sizing.MaxBytes:
		return req, text.TooLargeError{Limit: sizing.MaxBytes}
	case strings.TrimSpace(in.Mode) != "":
		req.Mode, err = agent.ParseMode(in.Mode)
	}
	return req, err
}
