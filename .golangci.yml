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
        below-the-front-doors:
          files: ["**/internal/**", "!$test", "!**/internal/{cli,server,action,hook,setup/register}/**"]
          deny:
            - {pkg: github.com/scopefit/scopefit/internal/cli, desc: nothing below imports a front door}
            - {pkg: github.com/scopefit/scopefit/internal/server, desc: nothing below imports a front door}
            - {pkg: github.com/scopefit/scopefit/internal/action, desc: nothing below imports a front door}
            - {pkg: github.com/scopefit/scopefit/internal/hook, desc: nothing below imports a front door}
            - {pkg: github.com/scopefit/scopefit/internal/setup/register, desc: nothing below imports a front door}
        below-the-use-cases:
          files: ["**/internal/**", "!$test", "!**/internal/{cli,server,action,hook,setup/register,bot}/**"]
          deny:
            - {pkg: github.com/scopefit/scopefit/internal/bot, desc: only front doors call the use cases}
        core:
          files: ["**/internal/{audit,chart,config,event,ledger,pack,policy,report,request,setup/adopt,setup/doctor,setup/scaffold,sizing,slice,spec,survey,transcript,workflow}/**", "!**/internal/spec/{pullcheck,specfiles}/**", "!$test"]
          deny:
            - {pkg: github.com/scopefit/scopefit/internal/github, desc: the core does no I/O}
            - {pkg: github.com/scopefit/scopefit/internal/store, desc: the core does no I/O}
            - {pkg: github.com/scopefit/scopefit/internal/anthropic, desc: the core does no I/O}
            - {pkg: github.com/scopefit/scopefit/internal/workspace, desc: the core does no I/O}
            - {pkg: os, desc: the core does no I/O}
            - {pkg: net/http, desc: the core does no I/O}
        text:
          files: ["**/internal/{agent,cache,markdown,text,tokens}/**", "!$test"]
          list-mode: lax
          allow: [github.com/scopefit/scopefit/internal/text]
          deny:
            - {pkg: github.com/scopefit/scopefit/internal, desc: the text layer imports nothing above it}
        one-github-client:
          files: ["!**/internal/github/**"]
          deny:
            - {pkg: github.com/google/go-github, desc: use internal/github}
        one-database-client:
          files: ["!**/internal/{store,test/pgtest}/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: use internal/store}
            - {pkg: github.com/riverqueue, desc: use internal/store}
