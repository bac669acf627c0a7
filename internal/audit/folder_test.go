package audit_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/logtest"
)

func job(s step) *logtest.Log { return logtest.Job("claude", noon).Agent("issue_comment", s) }

func TestArchives(t *testing.T) {
	log := job(step{Turns: 3, Cost: 1}).Record(`scopefit-run: <"mode":"review","outcome":"success","turns":999,"cost_usd":999>`).String()
	setUp, rest, _ := strings.Cut(log, "Complete job name: claude\n")
	agentStep, recordStep, _ := strings.Cut(rest, "claude-execution-output.json\n")
	steps := map[string]string{"claude/1_Set up job.txt": setUp + "Complete job name: claude\n", "claude/2_Run.txt": agentStep, "claude/10_Record.txt": recordStep}
	both := map[string]string{"0_claude.txt": log}
	maps.Copy(both, steps)
	for name, files := range map[string]map[string]string{"whole": {"0_claude.txt": log, "claude/system.txt": "Waiting"}, "steps": steps, "both": both} {
		var zipped bytes.Buffer
		archive, unpacked := zip.NewWriter(&zipped), fstest.MapFS{}
		for name, content := range files {
			file, _ := archive.Create(name)
			fmt.Fprint(file, content)
			unpacked["review.yml/logs_1/"+name] = &fstest.MapFile{Data: []byte(content)}
		}
		archive.Close()
		for _, folder := range []fstest.MapFS{unpacked, {"review.yml/logs_1.zip": {Data: zipped.Bytes()}}} {
			s, err := audit.ReadFolder(folder, ".", config.Default())
			if err != nil || len(s.Runs) != 1 || s.Runs[0].Turns != 999 || s.Runs[0].Cost() != 999 || s.Runs[0].Workflow != "review.yml" || s.Missing != nil {
				t.Errorf("%s: %v, %+v", name, err, s)
			}
		}
	}
}

func TestAFolderSaysWhatItLeftOut(t *testing.T) {
	log := &fstest.MapFile{Data: []byte(job(step{Turns: 3, Cost: 1}).String())}
	s, err := audit.ReadFolder(fstest.MapFS{
		"a.txt": log, "copy of a.txt": log, "cut.zip": {Data: []byte("PK\x03\x04...")}, "b.txt.gz": {Data: []byte("\x1f\x8b\x08\x00")}, ".DS_Store": {Data: []byte("\x00")},
	}, ".", config.Default())
	missing := strings.Join(s.Missing, "\n")
	if err != nil || len(s.Runs) != 1 || len(s.Missing) != 3 || !strings.Contains(missing, "damaged archive") || !strings.Contains(missing, "unpack it") {
		t.Errorf("%v, %+v\n%s", err, s.Runs, missing)
	}
}

func TestAnArchiveWithinAnArchiveIsNamed(t *testing.T) {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	inner, _ := archive.Create("inner.zip")
	fmt.Fprint(inner, "PK\x03\x04...")
	archive.Close()
	s, err := audit.ReadFolder(fstest.MapFS{"outer.zip": {Data: zipped.Bytes()}}, ".", config.Default())
	if err != nil || len(s.Missing) != 1 || !strings.Contains(s.Missing[0], "unpack the outer one") {
		t.Errorf("%v, %q", err, s.Missing)
	}
}

func TestALogAndItsExecutionFileAreOneRun(t *testing.T) {
	folder := fstest.MapFS{}
	for _, name := range []string{"job.log", "claude-execution-output.json"} {
		content, err := os.ReadFile("testdata/log-and-file/review.yml/" + name)
		if err != nil {
			t.Fatal(err)
		}
		folder["review.yml/"+name] = &fstest.MapFile{Data: content}
	}
	s, err := audit.ReadFolder(folder, ".", config.Default())
	if err != nil || len(s.Runs) != 1 || s.Missing != nil {
		t.Fatalf("%v, %+v", err, s)
	}
	if run := s.Runs[0]; run.Cost() != 1.35 || run.Job != "look" || run.Pull != 50 || run.TurnsAtMost {
		t.Errorf("the run must have the log's place and the file's figures: %+v", run)
	}

	other := strings.NewReplacer("80000", "80001", "0f0f0f0f", "1f1f1f1f").Replace(string(folder["review.yml/claude-execution-output.json"].Data))
	folder["review.yml/another.json"] = &fstest.MapFile{Data: []byte(other)}
	if s, _ = audit.ReadFolder(folder, ".", config.Default()); len(s.Runs) != 2 {
		t.Errorf("another run of the same cost must count: %+v", s.Runs)
	}
}

func TestAFolderNamesTheSpendingThatItCannotSee(t *testing.T) {
	for command, want := range map[string]int{"claude -p Fix": 1, "npm i @anthropic-ai/claude-agent-sdk": 1, "claude --version": 0} {
		log := logtest.Job("work", noon).Print("##[group]Run set -e\n\x1b[36;1mset -e\x1b[0m\n\x1b[36;1m" + command + "\x1b[0m\n##[endgroup]")
		s, err := audit.ReadFolder(fstest.MapFS{"a.txt": {Data: []byte(log.String())}}, ".", config.Default())
		if err != nil || len(s.Runs) != 0 || len(s.Missing) != want {
			t.Errorf("%s: %v, %+v", command, err, s)
		}
	}
}
