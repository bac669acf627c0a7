package action

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/scopefit/scopefit/internal/job"
)

// tempFile names a file that lasts as long as the job.
func (s *step) tempFile(name string) (string, error) {
	dir := filepath.Join(cmp.Or(s.Getenv("RUNNER_TEMP"), os.TempDir()), "scopefit-"+s.Getenv("GITHUB_RUN_ID")+"-"+s.Getenv("GITHUB_JOB"))
	return filepath.Join(dir, name), os.MkdirAll(dir, 0o700)
}

func (s *step) writeTemp(name string, content []byte) (string, error) {
	path, err := s.tempFile(name)
	if err != nil {
		return "", err
	}
	return path, os.WriteFile(path, content, 0o600)
}

const stateFile = "state.json"

func (s *step) saveState(st job.State) error {
	content, err := json.Marshal(st)
	if err != nil || s.Getenv("RUNNER_TEMP") == "" { // nothing would clear it away
		return err
	}
	_, err = s.writeTemp(stateFile, content)
	return err
}

// loadState gives what earlier steps saved. If none did, it goes by the inputs and the event.
func (s *step) loadState() (st job.State, err error) {
	path, err := s.tempFile(stateFile)
	if err != nil {
		return st, err
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		t, err := s.ticket()
		return job.NewState(t), err
	}
	if err != nil {
		return st, err
	}
	return st, json.Unmarshal(content, &st)
}

// maxDecodedBytes is many times the largest ticket or result.
const maxDecodedBytes = 4 << 20

// encode makes one word of a value. The runner withholds an output that holds
// any line of any secret, be that only a brace; and an input travels in an
// environment variable, which Linux limits to 128 KiB.
func encode[T job.Ticket | job.Result | capOutput](value T) string {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	// None of the types can fail to encode, nor a buffer to take it.
	_ = json.NewEncoder(zipper).Encode(value)
	_ = zipper.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

func decode[T job.Ticket | job.Result | capOutput](input, word string) (value T, err error) {
	unzipper, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(word)))
	if err == nil {
		err = json.NewDecoder(io.LimitReader(unzipper, maxDecodedBytes)).Decode(&value)
	}
	if err != nil {
		return value, usagef("the input %s cannot be read (%w); pass the output of that name unchanged", input, err)
	}
	return value, nil
}
