// Package bot turns what people do on an issue into runs of a coding agent, and tells them what became of each.
//
// # One event
//
// [Bot.Handle] takes one event, such as a comment. It reads the repository's config and what it
// remembers of the issue. If the event asks for a run and its sender has write access, it sizes the work,
// checks the limits, and stores the result as a [request.Request]. Then it moves each of the issue's
// requests on as far as it can go, and rewrites the one status comment from what is stored.
//
// GitHub may deliver an event twice, late or never, and the process may die at any line. So every ask has
// a key that can be admitted only once, and every step is stored before the next one begins. Handling an
// event again repeats no effect, and [Bot.Reconcile] carries on where an event was lost.
//
// # The states of a request
//
// A request that goes well passes through four states:
//
//	Waiting ─► Sending ─► Started ─► Finished
//
// Sending is stored before the dispatch goes out. After a crash or an unclear reply, the bot looks for
// the run by the request's ID, and goes back to Waiting only when it is sure that there is none.
// A re-run takes a request from Finished back to Started. The other states lead off that path:
//
//	Refused           a mistake, a rule or a limit kept it out
//	HandledElsewhere  another workflow answers the same ask
//	Held              it is oversized or over budget, and waits for "/scopefit run"
//	Released          it was held, and a later request took over its text
//	Splitting, Split  it becomes sub-issues instead of a run
//	RunningAll        it makes a request on each sub-issue in turn (package plan), and is then RanAll
//	Stopped           a person stopped it before its run began
//	Failed            it was admitted, but its run could not be started
//	Untracked         it was dispatched, but its run cannot be told from others
//	Unsure            GitHub never confirmed the dispatch
//
// # Where it runs
//
// The server and the Action run the same code, with a different [Memory] and [Starter]. The server
// remembers in a database and uses a [Dispatcher]. A job has only GitHub's list of runs to remember by
// (package runlist), and either dispatches too or leaves the run to its [NextJob].
//
// The decisions are pure functions in packages request and policy. This package fetches their facts
// and carries them out.
package bot
