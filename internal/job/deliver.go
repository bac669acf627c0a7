package job

import (
	"cmp"
	"context"
	"errors"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/runlist"
	"github.com/scopefit/scopefit/internal/github"
)

// End gives the job's final state, and judges the last attempt if no record step
// has. With ticketed, the workflow has a prepare step, even if that never ran.
func (r Runner) End(ctx context.Context, st State, executionFile string, ticketed bool) State {
	setupFailed := ticketed && st.Run == nil && executionFile == ""
	if st.Work == nil && (st.Prepared || setupFailed) {
		st.Prepared = true
		st.Obstacle = cmp.Or(st.Obstacle, "a step before it failed")
	} else if st.Run == nil {
		st, _ = r.judge(ctx, st, executionFile)
	}
	st.Cancelled = r.Cancelled
	return st
}

// Deliver saves the work of a job that has ended, gives it a pull request, and tells the person who asked.
func (r Runner) Deliver(ctx context.Context, st State) (Delivery, error) {
	var saved Saved
	var saveErr error
	if blocked := st.Prepared && st.Work == nil; !blocked && !st.Ticket.Mode.ReadOnly() {
		c := r.workingCopy(st.Ticket)
		var work Work
		var refusal error
		work, saved, saveErr = c.save(ctx, r.GitHub, st.Work, r.Commit)
		saved, refusal = c.propose(ctx, r.GitHub, work, saved, r.Config.Trigger.Phrase)
		r.Warn("No pull request was opened", refusal)
	}
	delivery, err := r.tell(ctx, st.Result, saved)
	return delivery, errors.Join(saveErr, err)
}

// DeliverHandover tells of a read-only run, whose own job had no token to do so with.
func (r Runner) DeliverHandover(ctx context.Context, res Result) (Delivery, error) {
	res.Ticket.Ref.Repo = r.Event.Repo
	res.Ticket.Run = r.Run
	return r.tell(ctx, res, Saved{})
}

// tell posts the answer, and shows the run's end in the status comment where no server will.
func (r Runner) tell(ctx context.Context, res Result, saved Saved) (d Delivery, err error) {
	d = res.Delivery(saved, r.Config.Trigger.Phrase)
	var splitErr error
	if res.Ticket.Breakdown && d.Request.Succeeded() {
		d, splitErr = r.split(ctx, d)
	}
	r.Warn("The heading of claude-code-action's comment was not corrected", res.correctHeading(ctx, r.GitHub, r.Event.Comment))
	if res.Ticket.Dispatched || d.AddsToStatus() {
		err = reply(ctx, r.GitHub, d)
	}
	if !res.Ticket.Dispatched || r.Run.Actor.Is(github.ActionsLogin) {
		list := &runlist.Reader{GitHub: r.GitHub, Config: r.Config, Event: r.Event, Run: r.Run, Warn: r.Warn}
		b := &bot.Bot{GitHub: r.GitHub, Memory: list.Ended(ctx, d.Request.Ref), Log: r.Log, Starter: bot.NextJob{}, Adjust: r.Adjust}
		r.Warn("The status comment was not updated", b.Announce(ctx, d.Request))
	}
	return d, errors.Join(splitErr, err)
}
