package named

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// maxMentions bounds the paths of one request that are looked for.
const maxMentions = 20

// A mention is a path that may be a spec's.
type mention struct {
	path   string
	linked bool // the path starts with a branch or a commit, as it does in a link
}

// An order is what a request asks to have built.
type order struct {
	mentions []mention
	pullsOwn bool
}

const buildVerbs = `implement|build|execute|carry out|work through|deliver|finish|complete|apply`

var (
	pathLike = text.Pattern(`(?:https?://)?[\pL\pM\d_.%+:/-]*(?:/|\.(?i:md|markdown)\b)[\pL\pM\d_.%+/-]*`)
	// Chinese and Japanese leave no space before or after a path.
	gluedWords = text.Pattern(`^[\p{Han}\p{Hiragana}\p{Katakana}]+([.\w].*/)|(\.md)[^\x00-\x7f].*$`)
	fileLink   = text.Pattern(`^(?:https?://[^/]+)?/([^/]+/[^/]+)/(?:blob|tree)/(.+)$`)

	builds   = text.Pattern(`(?i)\b(` + buildVerbs + `)\b`)
	buildsIt = text.Pattern(`(?im)\b(implement|build|execute)( all( of)?)? (this|it|that|everything)( now| please)*\W*$|\b(` +
		buildVerbs + `) ([\pL'’-]+ ){0,4}(specs?|specification|plan|proposal|design|prd|rfc|track|tasks)\b`)
	// One part of a spec is not the whole, and a bug report or an edit only refers to it.
	picksPart = text.Pattern(`(?i)\b((task|phase|step|story|section|stage|milestone|part|chunk)s? #?\d|T\d{2,}\b|US\d|` +
		`(first|second|third|next|last) (\d+ |\pL+ )?(task|phase|step|story|section|stage|milestone|part|chunk))`)
	refersOnly = text.Pattern(`(?i)^\W*(@\S+\W+)?(please )?(fix|update|edit|reword|rename|move|delete|remove|archive|split|write|draft|` +
		`translate|document|docs|clarify|shorten|tick|chore)\b|\b(bug|crash(es)?|fails?|broken|wrong|regression|typos?|does not|doesn't)\b`)
)

// orderOf reads what the asker's comment names or, failing that, what its issue does.
func orderOf(req sizing.Request, repo string, cfg config.Config) order {
	inComment, commentLines := mentionsIn(req.Comment, repo, cfg.Spec)
	inIssue, issueLines := mentionsIn(req.Title+"\n\n"+req.Body, repo, cfg.Spec)
	said := markdown.Parse(req.Comment).Prose()
	pullsOwn := req.OnPull && buildsIt().MatchString(said)
	if len(inComment)+len(inIssue) == 0 && !pullsOwn || picksPart().MatchString(withoutPaths(said)) {
		return order{}
	}
	switch issue, comment := sizing.Orders(req, cfg); {
	case comment && len(inComment) > 0 && asksForWhole(said, commentLines):
		return order{mentions: inComment}
	case comment && pullsOwn:
		return order{pullsOwn: true}
	case issue && asksForWhole(req.Title, issueLines):
		return order{mentions: inIssue}
	}
	return order{}
}

// asksForWhole goes by a text's headline, and the lines in which it names a spec.
func asksForWhole(headline, lines string) bool {
	headline = withoutPaths(headline)
	both := headline + "\n" + withoutPaths(lines)
	return !picksPart().MatchString(both) && (builds().MatchString(both) || !refersOnly().MatchString(headline))
}

func withoutPaths(s string) string { return pathLike().ReplaceAllString(s, "") }

// mentionsIn passes over quotes, code blocks and hidden comments. It also returns the lines that have a mention.
func mentionsIn(source, repo string, cfg config.Spec) (mentions []mention, lines string) {
	for _, block := range markdown.Parse(source).Blocks {
		if block.Kind == markdown.CodeBlock {
			continue
		}
		for line := range strings.Lines(block.Text) {
			before := len(mentions)
			for _, word := range pathLike().FindAllString(line, maxMentions) {
				if m, ok := readMention(word, repo, cfg); ok && !slices.Contains(mentions, m) {
					mentions = append(mentions, m)
				}
			}
			if len(mentions) > before {
				lines += line + "\n"
			}
			if len(mentions) >= maxMentions {
				return mentions[:maxMentions], lines
			}
		}
	}
	return mentions, lines
}

// readMention takes a link only if it leads into the repository.
func readMention(word, repo string, cfg config.Spec) (m mention, ok bool) {
	word = strings.TrimRight(gluedWords().ReplaceAllString(word, "$1$2"), ".")
	if link := fileLink().FindStringSubmatch(word); link != nil && strings.EqualFold(link[1], repo) {
		word, m.linked = link[2], true
	} else if strings.Contains(word, "://") {
		return m, false
	}
	if plain, err := url.PathUnescape(word); err == nil {
		word = plain
	}
	m.path = path.Clean("/" + word[strings.LastIndexByte(word, ':')+1:])[1:]
	return m, spec.MayName(m.path, cfg)
}
