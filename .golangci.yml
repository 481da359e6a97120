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
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    lll: {line-length: 140}
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point down the layers of docs/internals/architecture.md. Each rule lists what a layer may import
    # of ours. Tests are exempt, because they run the production wiring.
    depguard:
      rules:
        node:
          list-mode: lax
          files: ["**/node/**", "!$test"]
          deny: [{pkg: ringlet/internal/cli, desc: the command line is the top}]
        servers:
          list-mode: lax
          files: ["**/internal/{server,domaincheck,edge,geodns,transfer}/**", "!$test"]
          deny:
            - {pkg: ringlet/internal/cli, desc: the command line is the top}
            - {pkg: ringlet/node, desc: only the command line starts a node}
            - {pkg: ringlet/client$, desc: a server shares only the wire types with its client}
        adapters:
          list-mode: lax
          files: ["**/internal/{store,cluster,outbound}/**", "!$test"]
          allow: [ringlet/internal/store, ringlet/internal/outbound, ringlet/internal/service, ringlet/internal/link, ringlet/internal/visitor, ringlet/internal/concurrency, ringlet/client/wire, ringlet/ring, ringlet/idgen, ringlet/geo]
          deny: [{pkg: ringlet/, desc: an adapter imports only services and what is below them}]
        services:
          list-mode: lax
          files: ["**/internal/service/**", "!$test"]
          allow: [ringlet/internal/service, ringlet/internal/link, ringlet/internal/visitor, ringlet/internal/concurrency, ringlet/client/wire, ringlet/ring, ringlet/idgen, ringlet/geo]
          deny: [{pkg: ringlet/, desc: a service declares the roles that it needs from the layers above}]
        model:
          list-mode: lax
          files: ["**/internal/{link,visitor}/**", "!$test"]
          allow: [ringlet/internal/link, ringlet/internal/visitor, ringlet/client/wire, ringlet/geo]
          deny: [{pkg: ringlet/, desc: the model imports only the wire types and the leaves}]
        client:
          list-mode: lax
          files: ["**/client/**", "!$test"]
          allow: [ringlet/client, ringlet/internal/concurrency]
          deny: [{pkg: ringlet/, desc: the client knows nothing of the server}]
        leaves:
          list-mode: lax
          files: ["**/{ring,idgen,geo,internal/concurrency,internal/loglimit}/**", "!**/internal/cli/**", "!$test"]
          deny: [{pkg: ringlet/, desc: a leaf imports nothing of ours}]
        pebble:
          files: ["$all", "!**/internal/store/embedded/*.go"]
          deny:
            - {pkg: github.com/cockroachdb/pebble, desc: Pebble stays inside its adapter}
        franz-go:
          files: ["$all", "!**/internal/outbound/kafka/*.go", "!**/test/**"]
          deny:
            - {pkg: github.com/twmb/franz-go, desc: the Kafka client stays inside its adapter}
        certmagic:
          files: ["$all", "!**/internal/outbound/acme/*.go"]
          deny:
            - {pkg: github.com/caddyserver/certmagic, desc: certmagic stays inside its adapter}
            - {pkg: github.com/mholt/acmez, desc: certmagic's client stays inside its adapter}
        test-authority:
          files: ["$all", "!**/test/**"]
          deny:
            - {pkg: github.com/letsencrypt/pebble, desc: the test authority is no part of the product}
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
