export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -X ringlet/internal/cli.version=$(VERSION)
# The one on the PATH, or else this version, built on first use.
GOLANGCI_LINT_VERSION := 2.12.2
GOLANGCI_LINT ?= $(or $(shell command -v golangci-lint),go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION))

.DEFAULT_GOAL := help
.PHONY: help build run test test-race lint bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-15s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/ringlet
	go build -ldflags '$(LDFLAGS)' -o bin/ringlet ./cmd/ringlet

run: build ## Serve on 127.0.0.1:8080; ARGS adds flags
	bin/ringlet serve $(ARGS)

test: ## Run all tests
	go test ./...

test-race: ## Run the in-process tests under the race detector (needs a C compiler)
	CGO_ENABLED=1 go test -race ./idgen/... ./internal/... ./node/...

lint: ## Type-check, vet and lint all code
	go build ./...
	go vet ./...
	$(GOLANGCI_LINT) run ./...

bench: ## Measure beside nginx (needs nginx, wrk and two idle cores); ARGS=-h lists the options
	go run ./test/bench $(ARGS)
