- id: scopefit-check
  name: scopefit check
  description: Stops a commit of a spec that is too big for one agent session. Builds scopefit with Go.
  language: golang
  entry: scopefit check
  args: [--fail-on=red]
  require_serial: true # the files of one feature are estimated together
  # The default spec.globs and spec.exclude.
  files: &specs "(?i)\
    (^|/)(docs/(proposals|superpowers|prds?|epics|stories)|specs?|plans|design|architecture|rfcs|openspec/changes|conductor/tracks)/.*\\.(md|markdown)$|\
    (^|/)\\.planning/(phases|quick)/.*(plan|summary)\\.md$|\
    (^|/)spec-[^/]*\\.md$|-spec\\.md$|\
    (^|/)docs/(prd|epics|prd-[^/]*|[^/]*-prd)\\.md$|\
    (^|/)\\.taskmaster/docs/[^/]*prd[^/]*\\.(md|markdown|txt)$|\
    (^|/)_bmad-output/(.*/)?(([^/]*prd|epic|architecture|ux-design|tech-spec|story-|[0-9][^/]*-[0-9][^/]*-)[^/]*|[^/]*\\.story)\\.md$"
  exclude: &shelved "(?i)(^|/)(\
    (specs|plans|rfcs)/readme\\.md$|\
    (_?(archived?|completed)|node_modules|vendor|\\.bmad[^/]*|_bmad|\\.specify/memory)/|\
    _?templates/(.*/)?((spec|plan|tasks|design|requirements|proposal|research)[^/]*\\.md$|(specs?|plans|design|architecture|rfcs)/)|\
    (specs?|plans|design|architecture|rfcs|proposals)/(_?template|_templates)/|\
    ((_|0000-)?template|[^/]*\\.(template|prompt|agent|chatmode|instructions)|skill|claude)\\.md$|\
    (spec|plan|tasks|design|requirements|proposal|prd|story|epics?|rfc|adr|feature)[-_]template\\.md$|\
    \\.[^/]*/(commands?|agents?|prompts|skills|rules|workflows|steering|templates|chatmodes|settings)/|\
    (commands|agents|prompts|skills(/[^/]*)?)/(spec-[^/]*|[^/]*-spec)\\.md$|\
    _bmad-output/(.*/)?(epic-[^/]*-retro|[^/]*validation-report)[^/]*\\.md$)"

- id: scopefit-check-system
  name: scopefit check
  description: The same, with the scopefit that is on PATH.
  language: system
  entry: scopefit check
  args: [--fail-on=red]
  require_serial: true
  files: *specs
  exclude: *shelved
