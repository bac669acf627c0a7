package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
)

// maxFeatureLine leaves room for a few documents of the largest size.
const maxFeatureLine = 32 << 20

type featureLine struct {
	ID        json.RawMessage `json:"id"` // given back as it came, string or number
	Documents []spec.Document `json:"documents"`
	Stack     string          `json:"stack"`
	TDD       string          `json:"tdd"`
}

type featureReply struct {
	ID json.RawMessage `json:"id"`
	*spec.Feature
	Error   string   `json:"error,omitempty"`   // in place of the feature
	Skipped []string `json:"skipped,omitempty"` // why some of its documents are left out
}

func (c *specCheck) runBatch(args []string) error {
	if len(args) > 1 {
		return errors.New("--batch reads one file, or standard input")
	}
	cfg, err := c.config(".")
	if err != nil {
		return err
	}
	input, err := c.open(cmp.Or(append(args, "-")...))
	if err != nil {
		return err
	}
	defer input.Close()

	out, empty := c.jsonLines(), true
	for line, err := range text.Lines(input, maxFeatureLine) {
		if err != nil {
			return err
		}
		if line.Warning != nil {
			c.warn(fmt.Sprintf("line %d: %v", line.Number, line.Warning))
		}
		empty = false
		reply, err := c.checkLine(line, cfg)
		if err != nil {
			reply.Error = fmt.Sprintf("line %d: %v", line.Number, err)
			c.problem(errors.New(reply.Error))
		}
		if err := out.Encode(reply); err != nil {
			return outside(err)
		}
	}
	if empty {
		c.warn("the batch is empty")
	}
	return nil
}

func (c *specCheck) checkLine(line text.Line, cfg config.Config) (featureReply, error) {
	if line.Err != nil {
		return featureReply{}, line.Err
	}
	var in featureLine
	err := json.Unmarshal([]byte(line.Text), &in)
	reply := featureReply{ID: in.ID}
	if err != nil {
		return reply, fmt.Errorf(`%w; write {"id": …, "documents": [{"path": …, "text": …}]} on each line`, text.ExplainJSON([]byte(line.Text), err))
	}
	if len(in.Documents) == 0 {
		return reply, errors.New(`no documents; give "documents": [{"path": …, "text": …}]`)
	}

	// The documents come from no repository, so there is nothing to detect.
	project, _ := c.projects.Flags.Over(spec.Detect(survey.Tree{}, cfg), "--")
	if project, err = (spec.Given{Stack: in.Stack, TDD: in.TDD}).Over(project, ""); err != nil {
		return reply, err
	}
	var docs []spec.Document
	var problems []error
	for i, doc := range in.Documents {
		doc.Path = cmp.Or(doc.Path, fmt.Sprintf("document-%d.md", i+1))
		if doc.Text, err = text.Decode([]byte(doc.Text)); err != nil {
			c.warn(fmt.Sprintf("line %d: %s: %v", line.Number, doc.Path, err))
		}
		if err := doc.Validate(); err != nil {
			problems = append(problems, err)
		} else {
			docs = append(docs, doc)
		}
	}
	if len(docs) == 0 {
		return reply, problems[0]
	}
	for _, err := range problems {
		reply.Skipped = append(reply.Skipped, err.Error())
		c.problem(fmt.Errorf("line %d: %w", line.Number, err))
	}
	f := spec.CheckTogether("", docs, project, cfg)
	c.count(&f, cfg)
	reply.Feature = &f
	return reply, nil
}
