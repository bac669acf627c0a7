package action_test

import (
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/acttest"
)

const (
	account     = "123456789012"
	secretModel = "arn:aws:bedrock:us-east-1:" + account + ":application-inference-profile/a1b2c3"
)

// decoded is the text inside one of the Action's encoded outputs.
func (w *world) decoded(output string) string {
	unzipper, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(output)))
	w.must(err)
	content, err := io.ReadAll(unzipper)
	w.must(err)
	return string(content)
}

// recordsOn runs the record step on an attempt of that model.
func (j *job) recordsOn(model string) done {
	path := filepath.Join(j.env["RUNNER_TEMP"], "claude-execution-output.json")
	file := acttest.Attempt{End: acttest.Succeeds, Turns: 3, Say: "Done."}.ExecutionFile()
	j.w.write(path, regexp.MustCompile(`claude-(opus|sonnet|haiku)[\w-]*`).ReplaceAllString(file, model))
	return j.step("record", vars{"execution_file": path})
}

func TestACappedRunLeaksNoModel(t *testing.T) {
	w := newWorld(t, "")
	pull := w.pullOf(1, nil)
	for _, variable := range []string{"ANTHROPIC_MODEL", "INPUT_MODEL", "INPUT_CLAUDE_ARGS"} {
		j := w.ownJob(pull)
		j.env["INPUT_GITHUB_TOKEN"] = w.gh.ActionsToken("write-all")
		j.env[variable] = secretModel
		if variable == "INPUT_CLAUDE_ARGS" {
			j.env[variable] = "--model " + secretModel
		}
		request := j.step("cap", nil).outputs["request"]
		log, ledger := j.recordsOn(secretModel).log, fmt.Sprint(w.ledger())
		holds(t, log, `"model":"private-`)
		holds(t, ledger, `"model":"private-`)
		lacks(t, w.decoded(request)+log+ledger, account)
	}
}

func TestAModelThatTheConfigNamesKeepsItsName(t *testing.T) {
	w := newWorld(t, "models: [glm-4.6]")
	j := w.ownJob(w.pullOf(1, nil))
	j.step("cap", nil)
	holds(t, j.recordsOn("glm-4.6").log, `"model":"glm-4.6"`)
}
