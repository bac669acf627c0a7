package runlist

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/request"
)

// A fate is what became of an earlier request, as far as the list of runs shows.
type fate int

const (
	met        fate = iota // or under way, or unknown
	neverRan               // held, or refused
	unfinished             // capped, failed or timed out
)

// maxRecalled bounds the earlier requests that one command looks into.
const maxRecalled = 10

// unmet finds the request whose text "/scopefit run" takes up, which a server
// would have stored: the latest comment that asked, if it has not been met. Only
// the words of people with write access count, and none that we wrote.
func (rd *Reader) unmet(ctx context.Context, host bot.Host, ask request.Ask) ([]request.Request, error) {
	if ask.Source != request.ByCommand || ask.Verb != request.VerbRun {
		return nil, nil
	}
	comments, err := rd.GitHub.Comments(ctx, rd.Event.Issue.Number)
	if err != nil {
		return nil, err
	}
	var held []request.Request
	var mode agent.Mode
	recalled := 0
	for _, comment := range slices.Backward(comments) {
		past := rd.Event
		past.Comment, past.Sender = &comment, comment.Author
		earlier, asked := request.Find(past, rd.Config.Trigger)
		if !asked || !earlier.At.Before(ask.At) || earlier.Verb != request.VerbRun && earlier.Verb != request.VerbStop {
			continue
		}
		if writer, err := rd.canWrite(ctx, comment.Author.Login); err != nil {
			return nil, err
		} else if !writer {
			continue
		}
		if recalled++; earlier.Verb == request.VerbStop || comment.UpdatedAt.After(ask.At.At) || recalled > maxRecalled {
			break
		}
		if fate, err := rd.fateOf(ctx, host, earlier); err != nil || fate == met || fate == unfinished && ask.Text != "" {
			return held, err
		}
		if earlier.Text != "" || earlier.Given.Mode != "" {
			mode = cmp.Or(mode, bot.SizeEvent(past, rd.Config).Mode)
			r := request.New(past, earlier, request.Thread{}, earlier.At.At).With(request.Held, request.Reason{})
			r.Mode = mode
			held = []request.Request{r}
		}
		if earlier.Text != "" { // else it was itself a bare command, which took up the one before
			break
		}
	}
	return held, nil
}

func (rd *Reader) fateOf(ctx context.Context, host bot.Host, ask request.Ask) (fate, error) {
	workflow, id := rd.Config.Workflow, request.NewID(rd.Event.Ref(), ask.Key, ask.Given.MaxTurns > 0)
	if host == bot.SizingJob {
		workflow = rd.Run.Path
	}
	runs, err := rd.List(ctx, workflow, ask.At.At.Add(-time.Minute))
	run := event.Run{}
	for _, candidate := range runs {
		named, _ := request.FindID(candidate.Title)
		asking, _ := readRunName(candidate, rd.Event, rd.Config.Trigger)
		if (named == id || asking.key == ask.Key) && (run.ID == 0 || candidate.ID < run.ID) {
			run = candidate
		}
	}
	switch {
	case err != nil:
		return met, err
	case run.ID == 0 && host != bot.SizingJob:
		return neverRan, nil
	case !run.Completed():
		return met, nil
	case run.Conclusion != "success":
		return unfinished, nil
	case host != bot.SizingJob:
		return met, nil
	}
	if sized, err := rd.onlySized(ctx, run); err != nil || !sized {
		return met, err
	}
	return neverRan, nil
}
