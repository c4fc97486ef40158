# See docs/releasing.md.
version: 2
project_name: hermes-compat

builds:
  - &build
    id: hermes-compat
    main: ./cmd/hermes-compat
    binary: hermes-compat
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/hermes-compat/hermes-compat/internal/base/version.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: hermes
    main: ./cmd/hermes
    binary: hermes
    flags: [-trimpath]

# The host has an archive of its own, as its name would shadow Hermes Agent's command.
archives:
  - &archive
    id: hermes-compat
    ids: [hermes-compat]
    name_template: "{{ .Binary }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, NOTICE]
  - <<: *archive
    id: hermes
    ids: [hermes]

# "hermes update" looks for this file beside the archive.
checksum:
  name_template: checksums.txt
  algorithm: sha256

release:
  draft: true
