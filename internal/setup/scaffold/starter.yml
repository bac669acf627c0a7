{{with .Schema}}# yaml-language-server: $schema={{.}}
{{end -}}
# Settings for scopefit, read from the default branch. Every key is optional;
# scopefit's docs/reference/configuration.md lists them all. Check with: scopefit doctor

# calibrated takes its numbers from recorded runs; classic uses fixed formulas.
profile: {{.Profile}}
{{- if .Dispatched}}

# The workflow that the server starts.
workflow: {{printf "%q" .Workflow}}
{{- end}}

# What asks for a run. Only people with write access can.
trigger:
{{- if not .Dispatched}}
  # A new phrase also goes into the size job's "if" in workflows/scopefit.yml.
{{- end}}
  phrase: {{printf "%q" .Trigger.Phrase}}
  label: {{printf "%q" .Trigger.Label}}
  assignee: {{printf "%q" .Trigger.Assignee}}

# Each request gets a cap on model round trips between these two. The maximum
# includes an extension, and bounds "/scopefit run turns=N".
turns:
  min: {{.Turns.Min}}
  # max: {{.Turns.Max}} # once set, it also binds the workflows that you adopt

# 0 means no limit. Days and months are UTC.
limits:
  runs_per_issue: {{.Limits.RunsPerIssue}} # a day
  runs_per_repo: {{.Limits.RunsPerRepo}} # a day
  max_budget_usd: {{.Limits.MaxBudgetUSD}} # one run; checked after each response, so it can overshoot a little
  daily_budget_usd: {{.Limits.DailyBudgetUSD}}
  monthly_budget_usd: {{.Limits.MonthlyBudgetUSD}}

# An issue that asks for too much gets this label; "off" for none. A request on
# it still runs (dispatch), waits for "/scopefit run" (hold), or becomes
# sub-issues (split).
oversize:
  label: {{printf "%q" .Oversize.Label}}
  action: {{.Oversize.Action}}

# Keep turns and cost of each run on the branch scopefit/ledger, and learn caps
# from them. The branch is as public as the repository.
ledger: "on"

# Decide and log, but write nothing and start no run.
dry_run: false
