version: "2"

run:
  build-tags: [bench, e2e, shellcheck]
  allow-parallel-runners: true

linters:
  default: standard
  enable:
  # Faults
  - bidichk
  - bodyclose
  - durationcheck
  - errorlint
  - fatcontext
  - forcetypeassert
  - gocheckcompilerdirectives
  - loggercheck
  - makezero
  - nilnesserr
  - noctx
  - reassign
  - wastedassign
  # Design
  - depguard
  - gocognit
  - gocritic
  - revive
  - unparam
  # Idiom
  - copyloopvar
  - intrange
  - misspell
  - modernize
  - nolintlint
  - nosprintfhostport
  - unconvert
  - usestdlibvars
  # Tests
  - testifylint
  - usetesting

  settings:
    depguard:
      # Imports run one way: cmd, then controllers and webhooks, then internal, then apis.
      rules:
        apis:
          files: ["${base-path}/apis/**"]
          deny:
          - {pkg: sigs.k8s.io/controller-runtime, desc: the types must be cheap to import}
          - {pkg: github.com/tenure-operator/tenure/internal, desc: apis holds only types}
        internal:
          files: ["${base-path}/internal/**"]
          deny:
          - {pkg: github.com/tenure-operator/tenure/controllers, desc: imports run from controllers to internal}
          - {pkg: github.com/tenure-operator/tenure/webhooks, desc: imports run from webhooks to internal}
    errcheck:
      # These are closed after reading, or after a write whose own error is checked.
      exclude-functions:
      - (io.Closer).Close
      - (io.ReadCloser).Close
      - (net.Conn).Close
      - (net.Listener).Close
      - (*net.UnixListener).Close
      - (*os.File).Close
      - fmt.Fprint
      - fmt.Fprintf
      - fmt.Fprintln
    gocognit:
      min-complexity: 30
    govet:
      enable: [nilness, sortslice, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
      # Methods that implement an interface need no comment of their own.
      - {name: exported, arguments: [disable-checks-on-methods, disable-stuttering-check]}
      - {name: context-as-argument, arguments: [{allow-types-before: "*testing.T,testing.TB"}]}
    testifylint:
      # Tests compare exact counts that metrics report as floats, and go on after an error to show more.
      disable: [float-compare, require-error]

  exclusions:
    rules:
    # A panic or a hang fails a test well enough.
    - path: _test\.go$
      linters: [forcetypeassert, noctx, unparam]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/tenure-operator/tenure]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
