- id: scopefit-check
  name: scopefit check
  description: Stops a commit of a spec that is too big for one agent session. Builds scopefit with Go.
  language: golang
  entry: scopefit check
  args: [--fail-on=red]
  require_serial: true # the files of one feature are estimated together
  # The default spec.globs and spec.exclude.
  files: &specs (?i)(^|/)(docs/(proposals|superpowers)|specs?|plans|design|architecture|rfcs|openspec/changes)/.*\.(md|markdown)$|(^|/)spec-[^/]*\.md$|-spec\.md$
  exclude: &shelved (?i)(^|/)(archive|archived|completed|node_modules|vendor)/

- id: scopefit-check-system
  name: scopefit check
  description: The same, with the scopefit that is on PATH.
  language: system
  entry: scopefit check
  args: [--fail-on=red]
  require_serial: true
  files: *specs
  exclude: *shelved
