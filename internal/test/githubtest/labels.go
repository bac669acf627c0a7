package githubtest

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxLabelChars       = 50
	maxDescriptionChars = 100
)

// A Label is one of a repository's labels.
type Label struct {
	Name        string `json:"name"`
	Colour      string `json:"color"`
	Description string `json:"description"`
}

// LabelNamed returns a label of the repository, or the zero Label.
func (r *Repo) LabelNamed(name string) Label {
	defer r.server.lock()()
	return r.labels[strings.ToLower(name)]
}

// Label puts a label on an issue. It gives the hook even if the label was there.
func (r *Repo) Label(number int, by, name string) Hook {
	defer r.server.lock()()
	issue := r.must(number)
	r.label(issue, by, name)
	return r.issueHook(issue, "labeled", by, object{"label": r.renderLabel(name)})
}

// Unlabel takes a label off an issue.
func (r *Repo) Unlabel(number int, by, name string) Hook {
	defer r.server.lock()()
	issue := r.must(number)
	r.unlabel(issue, by, name)
	return r.issueHook(issue, "unlabeled", by, object{"label": r.renderLabel(name)})
}

func (r *Repo) label(issue *Issue, by, name string) {
	key := strings.ToLower(name)
	if r.labels[key].Name == "" {
		r.labels[key] = Label{Name: name, Colour: "ededed"} // GitHub makes it, grey and undescribed
	}
	if name = r.labels[key].Name; !slices.Contains(issue.Labels, name) {
		issue.Labels, issue.UpdatedAt = append(issue.Labels, name), r.server.stamp()
		r.record(issue, "labeled", by, object{"label": r.renderLabel(name)})
	}
}

func (r *Repo) unlabel(issue *Issue, by, name string) (found bool) {
	index := slices.Index(issue.Labels, r.labels[strings.ToLower(name)].Name)
	if index >= 0 {
		issue.Labels, issue.UpdatedAt = slices.Delete(issue.Labels, index, index+1), r.server.stamp()
		r.record(issue, "unlabeled", by, object{"label": r.renderLabel(name)})
	}
	return index >= 0
}

func (r *Repo) renderLabel(name string) object {
	label := r.labels[strings.ToLower(name)]
	return object{"name": label.Name, "color": label.Colour, "description": orNull(label.Description)}
}

func (s *Server) getLabel(x *exchange) reply {
	if x.repo.labels[strings.ToLower(x.params["name"])].Name == "" {
		return notFound()
	}
	return ok(x.repo.renderLabel(x.params["name"]))
}

func (s *Server) createLabel(x *exchange) reply {
	var label Label
	x.decode(&label)
	_, notHex := strconv.ParseUint(label.Colour, 16, 24)
	switch key := strings.ToLower(label.Name); {
	case x.repo.labels[key].Name != "":
		return failedValidation(object{"field": "name", "code": "already_exists"})
	case notHex != nil, len(label.Colour) != 6:
		return failedValidation(object{"field": "color", "code": "invalid"})
	case utf8.RuneCountInString(label.Name) > maxLabelChars, utf8.RuneCountInString(label.Description) > maxDescriptionChars:
		return failedValidation(object{"code": "custom", "message": "name or description is too long"})
	default:
		x.repo.labels[key] = label
		return created(x.repo.renderLabel(label.Name))
	}
}

func (s *Server) addLabels(x *exchange) reply {
	var in struct{ Labels []string }
	x.decode(&in)
	for _, name := range in.Labels {
		x.repo.label(x.issue, x.caller.login, name)
	}
	return ok(each(x.issue.Labels, x.repo.renderLabel))
}

func (s *Server) removeLabel(x *exchange) reply {
	if !x.repo.unlabel(x.issue, x.caller.login, x.params["name"]) {
		return notFound()
	}
	return ok(each(x.issue.Labels, x.repo.renderLabel))
}
