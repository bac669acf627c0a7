package whatif

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// Headline gives the cost and the saving in one sentence.
func (r Result) Headline() string {
	was := r.CostUSD + r.SavedUSD
	about := ""
	if r.Estimated {
		about = "an estimated "
	}
	lead := fmt.Sprintf("Under that config, the %s would have cost %s%s",
		text.Count(r.Runs, "run"), about, text.Dollars(r.CostUSD))
	const halfCent = 0.005
	if math.Abs(r.SavedUSD) < halfCent {
		return lead + ", as they did."
	}
	direction := "less"
	if r.SavedUSD < 0 {
		direction = "more"
	}
	return fmt.Sprintf("%s in place of %s: %s (%.0f%%) %s.",
		lead, text.Dollars(was), text.Dollars(math.Abs(r.SavedUSD)), 100*math.Abs(r.SavedUSD)/was, direction)
}

// Doc shows the result, with links to at most that many runs of each kind, the most expensive first.
func (r Result) Doc(most int) doc.Doc {
	d := doc.Doc{doc.Paragraph(doc.Strong(doc.Plain(r.Headline())))}
	skipped := slices.DeleteFunc(slices.Clone(r.Skipped), func(s Stop) bool { return s.Refused })
	refused := slices.DeleteFunc(slices.Clone(r.Skipped), func(s Stop) bool { return !s.Refused })
	d = slices.Concat(d,
		stops(skipped, most, "would have been skipped"),
		stops(refused, most, "would have been refused at a limit"),
		stops(r.CutOff, most, "that finished would have been cut off"))
	if len(r.CutOff) == 0 {
		d = append(d, doc.Paragraph(doc.Plain("No run that finished would have been cut off.")))
	}
	var unjudged []string
	for _, u := range r.Unjudged {
		unjudged = append(unjudged, "`"+u.Rule+"`: "+u.Reason+".")
	}
	if unjudged != nil {
		d = append(d, doc.Titled("Not judged, so the figures leave this out:", doc.List(doc.Each(doc.Prose, unjudged...)...)))
	}
	if r.Estimated {
		d = append(d, doc.Paragraph(doc.Prose("The estimate assumes that "+strings.Join(r.Assumptions, "; that ")+".")))
	}
	return d
}

func stops(all []Stop, most int, fate string) doc.Doc {
	if len(all) == 0 {
		return nil
	}
	var items []doc.Text
	byCost := func(a, b Stop) int { return cmp.Compare(b.CostUSD, a.CostUSD) }
	for _, stop := range slices.SortedStableFunc(slices.Values(all), byCost) {
		items = append(items, doc.Join(doc.Link(doc.Code(stop.URL), stop.URL), doc.Plain(": "), doc.Prose(stop.Reason)))
	}
	return doc.Doc{doc.Titled(text.Count(len(all), "run")+" "+fate+":", doc.ShortList(most, items...))}
}
