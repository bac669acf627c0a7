package bot

import (
	"context"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/request"
)

// Memory is what the bot remembers between events: a database in the server,
// the list of runs in a workflow.
type Memory interface {
	// Thread returns the zero Thread for an issue it has not seen.
	Thread(ctx context.Context, ref event.Ref) (request.Thread, error)
	SaveNotes(ctx context.Context, ref event.Ref, notes request.Notes) error
	// Admit stores the request that judge returns, in one transaction with
	// reading the charges that judge is given: the repository's counted requests
	// admitted from since on. If the key is taken, it stores nothing and reports
	// false. judge is pure and may be called more than once.
	Admit(ctx context.Context, ref event.Ref, key string, since time.Time, judge func([]request.Charge) request.Request) (bool, error)
	// Save replaces the stored request that has r's Ref and Key.
	Save(ctx context.Context, r request.Request) error
}

// The interfaces below are one repository on GitHub, as [github.Repository]
// serves it. Their errors are that package's.

// Files reads the default branch.
type Files interface {
	// File reads a path at ref, where "" is the default branch.
	File(ctx context.Context, path, ref string, limit int) ([]byte, error)
	// OwnerFile reads a path in the owner's .github repository.
	OwnerFile(ctx context.Context, path string, limit int) ([]byte, error)
	// Folder lists the paths of the files directly in a folder.
	Folder(ctx context.Context, path string) ([]string, error)
	// Paths lists every file, as far as GitHub will.
	Paths(ctx context.Context) ([]string, error)
}

// People says who is who.
type People interface {
	// Self is the account that we write as.
	Self(ctx context.Context) (event.User, error)
	CanWrite(ctx context.Context, login string) (bool, error)
}

// Threads reads issues and pull requests. Lists come oldest first.
type Threads interface {
	Comments(ctx context.Context, number int) ([]event.Comment, error)
	LabelChanges(ctx context.Context, number int) ([]event.LabelChange, error)
	Pull(ctx context.Context, number int) (event.Pull, error)
	PullFiles(ctx context.Context, number int) ([]github.ChangedFile, error)
	Reviews(ctx context.Context, number int) ([]event.Comment, error)
	InlineComments(ctx context.Context, number int) ([]event.Comment, error)
}

// Runs reads workflow runs.
type Runs interface {
	Run(ctx context.Context, id int64) (event.Run, error)
	// Runs lists the runs of a workflow, by its file name, created from since on.
	Runs(ctx context.Context, workflow string, since time.Time) ([]event.Run, error)
}

// Writer is every change that the bot itself makes on GitHub.
type Writer interface {
	// EnsureLabel creates the label unless it exists.
	EnsureLabel(ctx context.Context, name, colour, description string) error
	AddLabel(ctx context.Context, number int, name string) error
	// RemoveLabel succeeds if the label is already gone.
	RemoveLabel(ctx context.Context, number int, name string) error
	// React puts eyes on the comment, or on the issue if comment is nil or a review.
	React(ctx context.Context, number int, comment *event.Comment) error
	CreateComment(ctx context.Context, number int, body string) (event.Comment, error)
	EditComment(ctx context.Context, id int64, body string) error
	// Dispatch starts a workflow on the default branch. The run has only ID and
	// URL, and is zero where GitHub does not say.
	Dispatch(ctx context.Context, workflow string, inputs map[string]string) (event.Run, error)
	// CancelRun succeeds if the run has already ended.
	CancelRun(ctx context.Context, id int64) error
}
