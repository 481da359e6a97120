export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -X ringlet/internal/cli.version=$(VERSION)
# The one on the PATH, or else this version, built on first use.
GOLANGCI_LINT_VERSION := 2.12.2
GOLANGCI_LINT ?= $(or $(shell command -v golangci-lint),go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION))

.DEFAULT_GOAL := help
.PHONY: help build run demo test test-race lint bench cassandra-up cassandra-down cassandra-nodetool

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-19s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/ringlet
	go build -ldflags '$(LDFLAGS)' -o bin/ringlet ./cmd/ringlet

run: build ## Serve on 127.0.0.1:8080; ARGS adds flags
	bin/ringlet serve $(ARGS)

demo: build ## Run two regions of three nodes on Cassandra, and print what to try; ARGS=-port=N moves the ports
	@go build -o bin/ringlet-demo ./test/demo
	@bin/ringlet-demo $(ARGS)

# One package at a time: a Cassandra cluster beside other tests starves both.
test: ## Run all tests; those on Cassandra start their own (needs Java 17 or 11, and Maven)
	go test -p 1 -timeout 20m ./...
	@go run ./test/cassandra/local check

test-race: ## Run the in-process tests under the race detector (needs a C compiler)
	CGO_ENABLED=1 go test -race ./idgen/... ./internal/... ./node/...

lint: ## Type-check, vet and lint all code
	go build ./...
	go vet ./...
	$(GOLANGCI_LINT) run ./...

bench: ## Measure beside nginx (needs nginx, wrk and two idle cores); ARGS=-h lists the options
	go run ./test/bench $(ARGS)

cassandra-up: ## Start one Cassandra node for each name in REGIONS="us eu"; JIT=full tunes for benchmarks
	@go run ./test/cassandra/local up $(if $(filter full,$(JIT)),-full-jit) $(REGIONS)

cassandra-down: ## Stop those nodes and drop their data
	@go run ./test/cassandra/local down

cassandra-nodetool: ## Run nodetool on one of them: NODE=2 ARGS=status
	@go run ./test/cassandra/local nodetool $(or $(NODE),1) $(or $(ARGS),status)
