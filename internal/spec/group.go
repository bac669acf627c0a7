package spec

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// A FileSet is the paths of one feature's documents.
type FileSet struct {
	ID    string // the file, the folder, or the name that the files share
	Paths []string
}

// OwnsFolder reports whether the ID is a folder that holds nothing but the feature.
func (s FileSet) OwnsFolder() bool {
	return slices.ContainsFunc(s.Paths, func(p string) bool { return path.Dir(p) == s.ID && (toolFolder(p) != "" || leadsFolder(p)) })
}

// PlanFile is the name of the execution plan that goes beside a split's chunks.
const PlanFile = "PLAN.md"

// The names of chunks' files start with these.
const (
	chunkPrefix   = "spec-"
	readingPrefix = "reading-"
)

// Group sorts paths, which have forward slashes, into features: all in a
// spec-kit, OpenSpec or Kiro folder, or a design and the plan of the same name.
// What a split writes stands alone: spec-*.md, and the PLAN.md and reading-*.md beside them.
func Group(paths []string) []FileSet {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	hasChunks := map[string]bool{}
	for _, p := range paths {
		hasChunks[path.Dir(p)] = hasChunks[path.Dir(p)] || isChunk(p)
	}
	sets := map[string][]string{}
	hasLead := map[string]bool{}
	isTrack := map[string]bool{} // people sort Conductor's tracks into folders, so its plan marks a track
	for _, p := range paths {
		if isChunk(p) || (path.Base(p) == PlanFile || strings.HasPrefix(stem(p), readingPrefix)) && hasChunks[path.Dir(p)] {
			sets[p] = []string{p}
		} else if stem(p) == "plan" && strings.Contains(toolFolder(p), "conductor/") {
			isTrack[path.Dir(p)] = true
		} else if leadsFolder(p) {
			hasLead[path.Dir(p)] = true
		}
	}
	paths = slices.DeleteFunc(paths, func(p string) bool { return sets[p] != nil })

	topics := map[string][]topic{}
	for _, p := range paths {
		if folder := cmp.Or(innermost(p, isTrack), toolFolder(p), innermost(p, hasLead)); folder != "" {
			sets[folder] = append(sets[folder], p)
		} else {
			t := topicOf(p)
			topics[path.Join(t.dir, t.name)] = append(topics[path.Join(t.dir, t.name)], t)
		}
	}
	placeSummaries(topics)
	for _, same := range topics {
		for _, set := range pairUp(same) {
			sets[set.ID] = append(sets[set.ID], set.Paths...)
		}
	}
	var features []FileSet
	for _, id := range slices.Sorted(maps.Keys(sets)) {
		features = append(features, FileSet{id, slices.Sorted(slices.Values(sets[id]))})
	}
	return features
}

func stem(p string) string { return strings.ToLower(strings.TrimSuffix(path.Base(p), path.Ext(p))) }

func isChunk(p string) bool { return strings.HasPrefix(stem(p), chunkPrefix) }

var numbered = text.Pattern(`^\d{3,}[-_].*\pL`)

// toolFolder returns the spec-kit, OpenSpec, Kiro or Conductor folder that holds a path.
func toolFolder(p string) string {
	dirs := strings.Split(path.Dir(p), "/")
	for i := 1; i < len(dirs); i++ {
		parent, under := dirs[i-1], strings.ToLower(strings.Join(dirs[max(i-3, 0):i], "/"))
		switch {
		case dirs[i] == "archive":
		case strings.HasSuffix(under, "openspec/changes"), under == "openspec/changes/archive", strings.HasSuffix(under, ".kiro/specs"),
			strings.HasSuffix(under, "conductor/tracks"), strings.HasSuffix(under, "conductor/archive"),
			strings.EqualFold(parent, "specs") && numbered().MatchString(dirs[i]):
			return strings.Join(dirs[:i+1], "/")
		}
	}
	return ""
}

// leadsFolder reports whether a file such as specs/search/design.md shows its
// folder to hold one feature. Away from the shelves, a folder holds anything.
func leadsFolder(p string) bool {
	dirs := strings.Split(strings.ToLower(path.Dir(p)), "/")
	last := dirs[len(dirs)-1]
	if last == "prd" && stem(p) == "epic-list" { // one PRD, which BMAD has cut into sections
		return true
	}
	return slices.Contains([]string{"prd", "spec", "requirements", "proposal", "design", "plan", "tasks", "task"}, stem(p)) &&
		!isShelf(last) && last != "docs" && slices.ContainsFunc(dirs, isShelf)
}

func innermost(p string, folders map[string]bool) string {
	for i := len(p) - 1; i > 0; i-- {
		if p[i] == '/' && folders[p[:i]] {
			return p[:i]
		}
	}
	return ""
}

// isShelf reports whether a folder is named for a kind of document, and so
// holds those of many features.
func isShelf(name string) bool {
	return slices.Contains([]string{"spec", "plan", "design", "proposal", "architecture", "rfc", "superpower"}, strings.TrimSuffix(name, "s"))
}

// A topic is a path taken apart: docs/plans/2026-05-01-export-design.md is on
// "export" in docs, in the role "plans/design".
type topic struct{ path, dir, date, name, role string }

var (
	topicPattern = text.Pattern(`(?s)^(\d{4}-?\d\d-?\d\d[-_])?(.*?)(?:(?:^|[-_.])((?:impl(?:ementation)?[-_])?plan|design(?:[-_](?:doc|spec))?|spec|requirements|proposal|prd|epics|tasks|impl(?:ementation)?))?$`)
	// BMAD and Task Master put the role first: prd-export.md, epics-export.md.
	roleFirst = text.Pattern(`(?s)^(prd|epics|architecture|ux-design(?:-specification)?|tasks)(?:[-_](.+))?$`)
)

const summaryRole = "summary"

func isSummary(p string) bool { return topicOf(p).role == summaryRole }

func topicOf(p string) topic {
	m := topicPattern().FindStringSubmatch(stem(p))
	t := topic{path: p, dir: path.Dir(p), date: m[1], name: m[2], role: m[3]}
	if m := roleFirst().FindStringSubmatch(t.name); m != nil && t.role == "" {
		t.role, t.name = m[1], m[2]
	}
	if t.role == "" && t.name == "task" {
		t.role, t.name = "tasks", ""
	}
	// GSD gives each plan a session of its own, which ends by writing the plan's summary.
	if name, ok := strings.CutSuffix(t.name, summaryRole); ok && strings.Contains(p, ".planning/") {
		t.role, t.name = summaryRole, strings.TrimSuffix(name, "-")
	}
	if shelf := strings.ToLower(path.Base(t.dir)); isShelf(shelf) {
		t.dir, t.role = path.Dir(t.dir), shelf+"/"+t.role
	}
	return t
}

// placeSummaries gives a GSD summary that has no plan of its own name to the one plan
// whose name goes on from it, as 04-02-login-PLAN.md does from 04-02-SUMMARY.md.
func placeSummaries(topics map[string][]topic) {
	keys := slices.Sorted(maps.Keys(topics))
	for _, key := range keys {
		same := topics[key]
		if slices.ContainsFunc(same, func(t topic) bool { return t.role != summaryRole }) {
			continue
		}
		from, _ := slices.BinarySearch(keys, key+"-")
		to, _ := slices.BinarySearch(keys, key+".") // the character after "-"
		if to-from == 1 && len(topics[keys[from]]) == 1 && topics[keys[from]][0].role == "plan" {
			topics[keys[from]] = append(topics[keys[from]], same...)
			delete(topics, key)
		}
	}
}

// pairUp makes one feature of the documents on a topic, since a plan may be
// dated after its design. If a role comes twice, the topic was taken up twice,
// and the dates tell which document belongs with which.
func pairUp(topics []topic) []FileSet {
	roles := map[string]bool{}
	for _, t := range topics {
		roles[t.role] = true
	}
	byDate := map[string][]string{}
	for _, t := range topics {
		if len(roles) == len(topics) {
			t.date = topics[0].date
		}
		byDate[t.date] = append(byDate[t.date], t.path)
	}
	var sets []FileSet
	for date, paths := range byDate {
		id := paths[0]
		if len(paths) > 1 {
			id = path.Join(commonDir(paths), strings.TrimRight(date+topics[0].name, "-_"))
		}
		sets = append(sets, FileSet{id, paths})
	}
	return sets
}

func commonDir(paths []string) string {
	dir := path.Dir(paths[0])
	if slices.ContainsFunc(paths, func(p string) bool { return path.Dir(p) != dir }) {
		return topicOf(paths[0]).dir
	}
	return dir
}

// The ranks of documents by how directly they list the work. Any other has 0.
const (
	planRank     = 1
	taskListRank = 2
)

func workRank(p string) int {
	switch role := topicOf(p).role; {
	case strings.HasSuffix(role, "tasks"), strings.HasSuffix(role, "epics"):
		return taskListRank
	case strings.HasSuffix(role, "plan"), strings.Contains(role, "impl"), role == "plans/", strings.HasPrefix(stem(p), "epic-"):
		return planRank
	}
	return 0
}

// describesOnly reports whether a document's name or place says that it is no plan.
func describesOnly(p string) bool { return hasRole(p) || toolFolder(p) != "" }

// hasRole reports whether a document's name says what kind it is.
func hasRole(p string) bool {
	_, role := path.Split(topicOf(p).role)
	return role != ""
}
