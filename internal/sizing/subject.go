package sizing

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
)

// A subject is a request as read: which of its text says what.
type subject struct {
	mode       agent.Mode
	modeReason string

	// title and body are what the classic scope measures, and whole is every
	// sentence of them.
	title, body string
	whole       []sentence

	// work holds the texts that describe what is to be done: the issue, the
	// comment, or both.
	work []brief
}

// A brief is an issue, or a comment taken as one.
type brief struct {
	headline []sentence // the title, or a comment's first sentence
	body     reading
	titled   bool
	children int  // open sub-issues
	slice    bool // it is a sub-issue that scopefit cut to size
}

func (b brief) sentences() []sentence {
	return slices.Concat(b.headline, b.body.sentences)
}

// short reports whether every sentence of a brief may be taken as the request.
func (b brief) short() bool {
	const mostSentences = 6
	return len(b.headline)+len(b.body.sentences) <= mostSentences
}

// gist returns the sentences that state the request. In a long text, a remark
// such as "rewrite it all one day" is not one of them, nor ever is "Part of #12: …".
func (b brief) gist() []sentence {
	gist := slices.Clone(b.headline)
	for _, s := range b.body.sentences {
		if s.addressed || b.short() && !s.step && !childWord().starts(s.words) {
			gist = append(gist, s)
		}
	}
	return gist
}

func newSubject(req Request, trigger string) subject {
	issue := brief{headline: readTitle(req.Title, trigger), body: read(req.Body, trigger), titled: true}
	if len(issue.headline) == 0 {
		issue = untitled(issue.body)
	}
	s := subject{title: req.Title, body: req.Body, whole: issue.sentences(), work: []brief{issue}}
	if strings.Contains(req.Body, SliceMarker) {
		// Its title may repeat that of the larger issue.
		s.work[0] = untitled(read(req.Body, trigger))
		s.work[0].slice = true
	}
	s.work[0].children = req.SubIssues

	if strings.TrimSpace(req.Comment) == "" {
		s.mode, s.modeReason = chooseMode(req.Mode, func() intent {
			if req.Borrowed {
				return noIntent
			}
			return issueIntent(issue)
		})
		return s
	}

	comment := untitled(read(req.Comment, trigger))
	said := comment.sentences()
	s.mode, s.modeReason = chooseMode(req.Mode, func() intent { return intentOf(said) })
	if s.mode == agent.Ask {
		s.title, s.body, s.whole, s.work = "", req.Comment, said, []brief{comment}
		return s
	}
	s.body = strings.TrimPrefix(req.Body+"\n\n"+req.Comment, "\n\n")
	s.whole = append(s.whole, said...)
	if req.OnPull || trivial(comment) || narrows(said) {
		s.work = nil
	}
	s.work = append(s.work, comment)
	return s
}

// untitled takes a text's first sentence as its headline.
func untitled(body reading) brief {
	first := min(1, len(body.sentences))
	headline := body.sentences[:first]
	body.sentences = body.sentences[first:]
	return brief{headline: headline, body: body}
}
