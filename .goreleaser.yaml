version: 2
project_name: scopefit

builds:
  - main: ./cmd/scopefit
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w
      - -X github.com/scopefit/scopefit/internal/cli.version={{ .Tag }}
      - -X github.com/scopefit/scopefit/internal/cli.releasedFrom={{ envOrDefault "GITHUB_REPOSITORY" "" }}
    mod_timestamp: "{{ .CommitTimestamp }}"

# The Action downloads these two by name.
archives:
  - name_template: "scopefit_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    files: [README.md, CHANGELOG.md, docs]
checksum:
  name_template: checksums.txt

release:
  prerelease: auto
