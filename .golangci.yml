version: "2"
run:
  build-tags: [matrix]
linters:
  default: standard
  enable: [misspell, unconvert, wastedassign]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
