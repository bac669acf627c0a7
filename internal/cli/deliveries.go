package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scopefit/scopefit/internal/store"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// deliveries is what the command and its sub-command share.
type deliveries struct {
	*app
	settings *pflag.FlagSet
	database string
}

func (a *app) deliveriesCommand() *cobra.Command {
	d := &deliveries{app: a}
	d.settings = databaseFlag(&d.database)
	var filter store.Filter
	var state string
	cmd := &cobra.Command{
		Use:   "deliveries",
		Short: "List the server's failed work, and retry it",
		Long: `List the server's failed work, newest first, and retry it.

It reads the server's database, named by --db or SCOPEFIT_DB, and is safe to use
while the server runs.`,
		Example: `  scopefit deliveries
  scopefit deliveries --state all --repo acme/app
  scopefit deliveries retry 41`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if filter.States, err = deliveryStates(strings.ToLower(state)); err != nil {
				return err
			}
			if filter.Limit < 1 {
				return errors.New("--limit must be 1 or more")
			}
			return d.attach(cmd.Context(), func(s *store.Store) error { return d.list(cmd.Context(), s, filter) })
		},
	}
	cmd.PersistentFlags().AddFlagSet(d.settings)
	a.addJSONFlag(cmd)
	cmd.Flags().StringVar(&state, "state", string(store.Failed), "failed, queued, retrying, waiting, done, skipped or all")
	cmd.Flags().StringVar(&filter.Repository, "repo", "", "only this `owner/name`")
	cmd.Flags().IntVar(&filter.Limit, "limit", 50, "the most to list")
	cmd.AddCommand(d.retryCommand())
	return cmd
}

func deliveryStates(name string) ([]store.State, error) {
	known := []store.State{store.Failed, store.Queued, store.Retrying, store.Waiting, store.Done, store.Skipped}
	switch {
	case name == "all":
		return nil, nil
	case slices.Contains(known, store.State(name)):
		return []store.State{store.State(name)}, nil
	}
	return nil, fmt.Errorf("unknown --state %q; use failed, queued, retrying, waiting, done, skipped or all", name)
}

func (d *deliveries) attach(ctx context.Context, use func(*store.Store) error) error {
	if err := d.fromEnvironment(d.settings); err != nil {
		return err
	}
	s, err := store.Attach(ctx, d.database, slog.New(slog.DiscardHandler))
	if err != nil {
		return outside(err)
	}
	defer s.Close()
	return use(s)
}

// A failedStart is a request whose run did not start.
type failedStart struct {
	Repository string    `json:"repository"`
	Issue      int       `json:"issue"`
	Sender     string    `json:"sender"`
	AskedAt    time.Time `json:"asked_at"`
	text.Problem
}

func failedStarts(ctx context.Context, s *store.Store, filter store.Filter) ([]failedStart, error) {
	starts := []failedStart{}
	if len(filter.States) > 0 && !slices.Contains(filter.States, store.Failed) {
		return starts, nil
	}
	requests, err := s.FailedStarts(ctx, filter)
	for _, r := range requests {
		starts = append(starts, failedStart{r.Ref.Repo.FullName(), r.Ref.Number, r.Requester, r.AdmittedAt.UTC(), r.Reason})
	}
	return starts, err
}

func (d *deliveries) list(ctx context.Context, s *store.Store, filter store.Filter) error {
	found, err := s.Deliveries(ctx, filter)
	if err != nil {
		return outside(err)
	}
	starts, err := failedStarts(ctx, s, filter)
	switch {
	case err != nil:
		return outside(err)
	case d.asJSON:
		return d.json().Encode(struct {
			Deliveries   []store.Delivery `json:"deliveries"`
			FailedStarts []failedStart    `json:"failed_starts"`
		}{found, starts})
	case len(found)+len(starts) == 0:
		fmt.Fprintln(d.stdout, noDeliveries(filter))
		return nil
	}
	rows := [][]doc.Text{doc.Row("ID", "RECEIVED (UTC)", "EVENT", "WHERE", "SENDER", "STATE", "REASON")}
	for _, each := range starts {
		where := fmt.Sprintf("%s#%d", each.Repository, each.Issue)
		reason := strings.TrimSuffix(each.Cause, ".") + ". " + each.Remedy
		rows = append(rows, doc.Row("-", each.AskedAt.Format(time.DateTime), "request", where, each.Sender, "failed", reason))
	}
	for _, each := range found {
		where := fmt.Sprintf("%s#%d", each.Repository, each.Issue)
		if each.Issue == 0 {
			where = fmt.Sprint("installation ", each.Installation)
		}
		rows = append(rows, doc.Row(fmt.Sprint(each.ID), each.ReceivedAt.Format(time.DateTime), each.Event,
			where, each.Sender, string(each.State), each.Reason))
	}
	_, err = fmt.Fprint(d.stdout, doc.Doc{doc.Table("lllllll", rows...)}.Terminal())
	return err
}

func noDeliveries(filter store.Filter) string {
	words := "No deliveries"
	if filter.Repository != "" {
		words += " of " + text.Printable(filter.Repository)
	}
	if len(filter.States) == 0 {
		return words + " are stored."
	}
	return fmt.Sprintf("%s are in the state %q; --state all lists the rest.", words, filter.States[0])
}

func (d *deliveries) retryCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "retry ID… | --all",
		Short: "Queue failed work again",
		Long: `Queue failed work again. A request that has had its run does not get another,
and one that is now older than limits.max_request_age gets a note.`,
		Example: `  scopefit deliveries retry 41 42
  scopefit deliveries retry --all`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if all == (len(args) > 0) {
				return errors.New("give either the IDs that 'scopefit deliveries' lists, or --all")
			}
			var ids []int64
			for _, arg := range args {
				id, err := strconv.ParseInt(arg, 10, 64)
				if err != nil {
					return fmt.Errorf("%q is not an ID: give the number in the first column of 'scopefit deliveries'", arg)
				}
				ids = append(ids, id)
			}
			slices.Sort(ids)
			return d.attach(cmd.Context(), func(s *store.Store) error { return d.retry(cmd.Context(), s, slices.Compact(ids)) })
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "retry all failed work")
	return cmd
}

func (d *deliveries) retry(ctx context.Context, s *store.Store, ids []int64) error {
	count, err := s.Retry(ctx, ids...)
	if err != nil {
		return outside(err)
	}
	if d.asJSON {
		err = d.json().Encode(map[string]int{"retried": count})
	} else {
		fmt.Fprintf(d.stdout, "Queued again: %d.\n", count)
	}
	if count < len(ids) {
		return fmt.Errorf("found no failed work for %s; see 'scopefit deliveries'", text.Count(len(ids)-count, "ID"))
	}
	return err
}
