package acttest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

// Archive is the release's file for this machine.
const Archive = "scopefit_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"

// launcher is what the release holds. It spares each job the unpacking of a large binary, and does two things
// that act does not: it gives each job a token of its own, and tells the harness the run's name.
const launcher = `#!/usr/bin/env bash
token=ACTTEST_TOKEN_${GITHUB_JOB//-/_}
printf '%%s' "$ACTTEST_RUN_NAME" >"$ACTTEST_RUN_NAME_FILE"
INPUT_GITHUB_TOKEN=${INPUT_GITHUB_TOKEN:+${!token}} exec '%s' "$@"
`

func tokenVariable(job string) string { return "ACTTEST_TOKEN_" + strings.ReplaceAll(job, "-", "_") }

func release(t testing.TB) githubtest.Files {
	script := fmt.Appendf(nil, launcher, testbin.Scopefit(t))
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	headerErr := archive.WriteHeader(&tar.Header{Name: "scopefit", Mode: 0o755, Size: int64(len(script))})
	_, err := archive.Write(script)
	if err := errors.Join(headerErr, err, archive.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	return githubtest.Files{Archive: packed.String(), "checksums.txt": fmt.Sprintf("%x  %s\n", sha256.Sum256(packed.Bytes()), Archive)}
}

func (r *Runner) serveRelease(w http.ResponseWriter, req *http.Request) {
	content, found := r.Release[req.PathValue("file")]
	if !found {
		http.NotFound(w, req)
		return
	}
	_, _ = io.WriteString(w, content) // the job reports a broken download
}
