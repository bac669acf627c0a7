package audit

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// maxFiles bounds the files and folders of one reading, those in archives included.
const maxFiles = 100_000

// ReadFolder reads the job logs, GitHub's archives of logs, and execution files at or below root.
// A file's workflow is the folder that is named like a workflow file, else the first one below root.
func ReadFolder(fsys fs.FS, root string, cfg config.Config) (Survey, error) {
	f := &folder{cfg: cfg, seen: map[string]bool{}}
	if err := f.walk(fsys, root, ""); err != nil {
		return Survey{}, err
	}
	f.addExecutions()
	if len(f.unseen) > 0 {
		f.Missing = append(f.Missing, fmt.Sprintf("Left out %s, such as %s, in which a script starts Claude (claude -p, "+
			"the Agent SDK or gh-aw), because what that costs cannot be seen.", text.Count(len(f.unseen), "log"), f.unseen[0]))
	}
	if f.repeats > 0 {
		f.Missing = append(f.Missing, "Left out "+text.Count(f.repeats, "run")+" that another file holds too.")
	}
	f.Configs = map[string]config.Config{"": cfg}
	return f.Survey, nil
}

type folder struct {
	Survey
	cfg            config.Config
	seen           map[string]bool
	files, repeats int
	unseen         []string   // the logs whose spending cannot be read
	executions     []runs.Run // from execution files, kept back until every log is read
}

// firstStep is in the folder that an archive has for each job, with a file for each step.
const firstStep = "1_Set up job.txt"

// numbered matches an archive's file: that of a job or of a step.
var numbered = regexp.MustCompile(`^-?(\d+)_(.*)\.txt$`)

// walk reads a tree; archive is the path of the one that it is in, if any.
func (f *folder) walk(fsys fs.FS, root, archive string) error {
	return fs.WalkDir(fsys, root, func(name string, entry fs.DirEntry, err error) error {
		if f.files++; f.files > maxFiles {
			return fmt.Errorf("it holds over %s files; name a folder of logs alone", text.Commas(maxFiles))
		}
		shown := path.Join(archive, name)
		switch {
		case err != nil && name == root:
			return err
		case err != nil:
			f.skip(shown, err)
		case name != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX"):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			f.skip(shown, f.readFile(fsys, name, shown))
		case exists(fsys, path.Join(name, firstStep)):
			f.skip(shown, f.readSteps(fsys, name, shown))
			return fs.SkipDir
		}
		return nil
	})
}

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return err == nil
}

func (f *folder) skip(name string, err error) {
	if err != nil {
		f.Missing = append(f.Missing, fmt.Sprintf("%s was not read: %v.", name, err))
	}
}

func (f *folder) readFile(fsys fs.FS, name, shown string) error {
	file, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	content := bufio.NewReader(file)
	head, _ := content.Peek(512) // a shorter file is an error here, and not below
	decoded, _ := text.Decode(head)
	switch at, seeks := file.(io.ReaderAt); {
	case len(head) == 0:
		return errors.New("it is empty; download it again")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		if !seeks {
			return errors.New("it is an archive within an archive; unpack the outer one")
		}
		info, err := file.Stat()
		if err != nil {
			return err
		}
		archive, err := zip.NewReader(at, info.Size())
		if err != nil {
			return errors.New("it is a damaged archive; download it again")
		}
		return f.walk(archive, ".", shown)
	case strings.Contains(decoded[:min(len(decoded), 64)], "\ufffd"):
		return errors.New("it is not text, nor a zip archive; unpack it, or save it as UTF-8")
	case startsJSON.MatchString(decoded):
		return f.readExecution(content, shown)
	}
	return f.readLog(content, shown)
}

var startsJSON = regexp.MustCompile(`^\s*(\[\s*[{\]]|\{)`)

// readSteps reads a job's steps as one log, unless the job's whole log lies beside their folder.
func (f *folder) readSteps(fsys fs.FS, dir, shown string) error {
	beside, _ := fs.ReadDir(fsys, path.Dir(dir)) // the walk has read it already
	if slices.ContainsFunc(beside, func(e fs.DirEntry) bool {
		return numbered.ReplaceAllString(e.Name(), "$2") == path.Base(dir) && !e.IsDir()
	}) {
		return nil
	}
	steps, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return err
	}
	place := func(e fs.DirEntry) int {
		n, _ := strconv.Atoi(numbered.ReplaceAllString(e.Name(), "$1"))
		return n
	}
	slices.SortFunc(steps, func(a, b fs.DirEntry) int { return cmp.Compare(place(a), place(b)) })
	var parts []io.Reader
	for _, step := range steps {
		file, err := fsys.Open(path.Join(dir, step.Name()))
		if err != nil {
			return err
		}
		defer file.Close()
		parts = append(parts, file, strings.NewReader("\n"))
	}
	return f.readLog(io.MultiReader(parts...), shown)
}

func (f *folder) readLog(log io.Reader, shown string) error {
	reading, err := joblog.ReadJob(log, runs.Run{URL: shown})
	f.Runs = f.appendNew(f.Runs, reading.Runs...)
	f.Skipped = f.appendNew(f.Skipped, reading.Skipped...)
	if reading.Unseen {
		f.unseen = append(f.unseen, shown)
	}
	return err
}

func (f *folder) readExecution(file io.Reader, shown string) error {
	digest, err := transcript.Read(file, f.cfg)
	if err != nil {
		return err
	}
	run := transcript.Judge(digest, transcript.Attempt{}, f.cfg).Run
	f.executions = f.appendNew(f.executions, joblog.Complete(run, runs.Run{URL: shown}, f.files))
	return nil
}

// appendNew appends the runs that no other file has given, each with the workflow that its folder names.
func (f *folder) appendNew(list []runs.Run, found ...runs.Run) []runs.Run {
	for _, run := range found {
		if f.seen[run.ID] {
			f.repeats++
			continue
		}
		folders := strings.Split(path.Dir(run.URL), "/")
		if i := slices.IndexFunc(folders, workflow.IsFile); i >= 0 {
			run.Workflow = folders[i]
		} else if folders[0] != "." && !strings.HasSuffix(strings.ToLower(folders[0]), ".zip") {
			run.Workflow = cmp.Or(run.Workflow, folders[0])
		}
		f.seen[run.ID] = true
		list = append(list, run)
	}
	return list
}

// addExecutions adds the runs of execution files. One whose log is there too only makes that run's figures exact.
func (f *folder) addExecutions() {
	logs := len(f.Runs)
	for _, file := range f.executions {
		i := slices.IndexFunc(f.Runs[:logs], func(logged runs.Run) bool { return f.sameRun(logged, file) })
		if i < 0 {
			f.Runs = append(f.Runs, file)
		} else if logged := &f.Runs[i]; !logged.Log.Recorded {
			logged.Session = file.Session
			logged.File = file.File
			logged.Outcome = file.Outcome
			logged.Turns = file.Turns
			logged.TurnsAtMost = file.TurnsAtMost
			logged.Tokens = file.Tokens
			logged.CostUSD = file.CostUSD
			logged.CostEstimated = file.CostEstimated
			logged.Denials = file.Denials
			logged.Loop = file.Loop
			logged.Findings = file.Findings
		}
	}
}

// sameRun reports whether a log and an execution file tell of one run. Both
// hold its result, whose length is exact to the millisecond.
func (f *folder) sameRun(logged, file runs.Run) bool {
	if logged.File != "" {
		firstOfExtended := logged.Attempt > 1 && logged.Session != "" && logged.Session == file.Session
		return logged.File == file.File || firstOfExtended
	}
	price, _ := f.cfg.Record.Prices.Of(file.Model) // a stated price replaces the file's cost, and not the log's
	sameCost := logged.CostUSD != nil && (logged.Cost() == file.Cost() || price.Stated())
	return sameCost && logged.DurationMS > 0 && logged.DurationMS == file.DurationMS
}
