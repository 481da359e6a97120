version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point down: cli, node, edges, adapters, services, leaves.
    # Tests are exempt, because they run the production wiring.
    depguard:
      rules:
        leaves:
          files:
            - "**/idgen/*.go"
            - "**/ring/*.go"
            - "**/geo/*.go"
            - "**/internal/link/*.go"
            - "**/internal/destination/*.go"
            - "**/internal/keylock/*.go"
            - "**/internal/fanout/*.go"
            - "**/internal/wait/*.go"
            - "**/internal/tlsclient/*.go"
            - "**/internal/useragent/*.go"
            - "**/internal/qr/*.go"
            - "!$test"
          deny:
            - {pkg: ringlet/, desc: a leaf imports nothing of ours}
        services:
          files:
            - "**/internal/shorten/*.go"
            - "**/internal/resolve/*.go"
            - "**/internal/access/*.go"
            - "**/internal/clicks/*.go"
            - "**/internal/domains/*.go"
            - "**/internal/blocklist/*.go"
            - "**/internal/registry/*.go"
            - "**/internal/overload/*.go"
            - "!$test"
          deny:
            - {pkg: ringlet/internal/store, desc: a service declares the store role it needs}
            - {pkg: ringlet/internal/cluster, desc: a service declares the role it needs}
            - {pkg: ringlet/internal/api, desc: edges sit above services}
            - {pkg: ringlet/internal/redirect, desc: edges sit above services}
            - {pkg: ringlet/internal/listener, desc: edges sit above services}
            - {pkg: ringlet/internal/client, desc: edges sit above services}
            - {pkg: ringlet/internal/transfer, desc: edges sit above services}
            - {pkg: ringlet/internal/geodns, desc: edges sit above services}
            - {pkg: ringlet/internal/web, desc: edges sit above services}
        adapters:
          files: ["**/internal/store/**", "**/internal/cluster/*.go", "**/internal/cdn/*.go", "**/internal/kafka/*.go", "!$test"]
          deny:
            - {pkg: ringlet/internal/api, desc: edges sit above adapters}
            - {pkg: ringlet/internal/redirect, desc: edges sit above adapters}
            - {pkg: ringlet/internal/listener, desc: edges sit above adapters}
            - {pkg: ringlet/internal/client, desc: edges sit above adapters}
            - {pkg: ringlet/internal/transfer, desc: edges sit above adapters}
            - {pkg: ringlet/internal/geodns, desc: edges sit above adapters}
            - {pkg: ringlet/internal/web, desc: edges sit above adapters}
        below-node:
          files: ["**/internal/**", "!**/internal/cli/*.go", "!$test"]
          deny:
            - {pkg: ringlet/node, desc: only the command line starts a node}
            - {pkg: ringlet/internal/cli$, desc: the command line is the top}
        node:
          files: ["**/node/*.go", "!$test"]
          deny:
            - {pkg: ringlet/internal/cli$, desc: the command line is the top}
        pebble:
          files: ["$all", "!**/internal/store/embedded/*.go"]
          deny:
            - {pkg: github.com/cockroachdb/pebble, desc: Pebble stays inside its adapter}
        franz-go:
          files: ["$all", "!**/internal/kafka/*.go", "!**/test/**"]
          deny:
            - {pkg: github.com/twmb/franz-go, desc: the Kafka client stays inside its adapter}
        gocql:
          files: ["$all", "!**/internal/store/cassandra/*.go", "!**/test/**"]
          deny:
            - {pkg: github.com/gocql/gocql, desc: the driver stays inside its adapter}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [ringlet]
