version: "2"

run:
  build-tags: [integration]
  allow-serial-runners: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/scopefit/scopefit]

linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, intrange, modernize, nolintlint, revive, rowserrcheck, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      # Imports point down the layers of docs/contributing.md#layers.
      rules:
        features:
          files: ["**/internal/{bot,job,spec,audit,setup,policy,runs,sizing,pack,survey,workflow,github,anthropic,config,workspace,event,agent}/**", "!$test"]
          deny:
            - {pkg: github.com/scopefit/scopefit/internal/cli, desc: nothing imports an entry point}
            - {pkg: github.com/scopefit/scopefit/internal/action, desc: nothing imports an entry point}
            - {pkg: github.com/scopefit/scopefit/internal/hook, desc: nothing imports an entry point}
            - {pkg: github.com/scopefit/scopefit/internal/demo, desc: nothing imports an entry point}
            - {pkg: github.com/scopefit/scopefit/internal/server, desc: nothing imports an entry point}
            - {pkg: github.com/scopefit/scopefit/internal/store, desc: nothing imports an entry point}
        decisions:
          files: ["**/internal/{policy,runs,sizing,pack,survey,workflow,github,anthropic,config,workspace,event,agent}/**", "!$test"]
          deny:
            - {pkg: github.com/scopefit/scopefit/internal/bot, desc: only entry points and features import a feature}
            - {pkg: github.com/scopefit/scopefit/internal/job, desc: only entry points and features import a feature}
            - {pkg: github.com/scopefit/scopefit/internal/spec, desc: only entry points and features import a feature}
            - {pkg: github.com/scopefit/scopefit/internal/audit, desc: only entry points and features import a feature}
            - {pkg: github.com/scopefit/scopefit/internal/setup, desc: only entry points and features import a feature}
        what-happened:
          files: ["**/internal/{runs,sizing,pack,survey,workflow,github,anthropic,config,workspace,event,agent}/**", "!$test"]
          deny:
            - {pkg: github.com/scopefit/scopefit/internal/policy, desc: policy is a higher layer}
        building-blocks:
          files: ["**/internal/{sizing,pack,survey,workflow,github,anthropic,config,workspace,event,agent}/**", "!$test"]
          deny:
            - {pkg: github.com/scopefit/scopefit/internal/runs, desc: runs is a higher layer}
        text:
          files: ["**/internal/text/**", "!$test"]
          list-mode: lax
          allow: [github.com/scopefit/scopefit/internal/text]
          deny:
            - {pkg: github.com/scopefit/scopefit/internal, desc: the text layer imports nothing above it}
        pure:
          files: ["**/internal/{policy,runs,runs/transcript,sizing,pack,survey,workflow,config,event,agent,spec,audit,bot/request}/*.go", "!$test"]
          deny:
            - {pkg: github.com/scopefit/scopefit/internal/github, desc: this package does no I/O}
            - {pkg: github.com/scopefit/scopefit/internal/anthropic, desc: this package does no I/O}
            - {pkg: github.com/scopefit/scopefit/internal/workspace, desc: this package does no I/O}
            - {pkg: os, desc: this package does no I/O}
            - {pkg: net/http, desc: this package does no I/O}
        one-github-client:
          files: ["!**/internal/github/**"]
          deny:
            - {pkg: github.com/google/go-github, desc: use internal/github}
        one-database-client:
          files: ["!**/internal/{store,test/pgtest}/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: use internal/store}
            - {pkg: github.com/riverqueue, desc: use internal/store}
