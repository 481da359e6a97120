export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -X ringlet/internal/cli.version=$(VERSION)
# The one on the PATH, or else this version, built on first use.
GOLANGCI_LINT_VERSION := 2.12.2
GOLANGCI_LINT ?= $(or $(shell command -v golangci-lint),go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION))
# The linter's cache holds absolute paths, so one that checkouts share reports on files that are gone.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/lint-cache
TYPESCRIPT_VERSION := 7.1.2

RELEASE_FLAGS ?= -trimpath
ARCH ?= $(shell go env GOARCH)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

.DEFAULT_GOAL := help
.PHONY: help build run demo test test-race compile-race fuzz generate lint bench chaos cassandra-up cassandra-down cassandra-nodetool
.PHONY: image dist manifests test-k8s FORCE

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-19s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/ringlet
	go build -ldflags '$(LDFLAGS)' -o bin/ringlet ./cmd/ringlet

run: build ## Serve on 127.0.0.1:8080; ARGS adds flags
	bin/ringlet serve $(ARGS)

demo: build ## Run two regions of three nodes on Cassandra and an edge, and print what to try; ARGS=-port=N moves the ports
	@go build -o bin/ringlet-demo ./test/demo
	@bin/ringlet-demo $(ARGS)

# Most suites with real processes have long waits, so lanes of them run side by side. A lane takes one package
# at a time. The longest lane has the highest priority, and the campaign, which is all work, has the lowest and comes last.
# `make lint` does the vetting.
LANES := regions clicks cluster campaign rest
SUITES_regions := test/regions
SUITES_clicks := test/clicks test/move test/geodns test/kafka test/acme test/cdn test/deploy test/browser
SUITES_cluster := test/cluster test/mixed internal/store/cassandra test/single test/backup test/compat
SUITES_campaign := node test/campaign
SUITES_rest = $(filter-out $(foreach lane,$(filter-out rest,$(LANES)),$(SUITES_$(lane))),$(patsubst ringlet/%,%,$(shell go list ./...)))
GO_TEST = go test -vet=off -timeout 20m $(ARGS)

test: export RINGLET_TEST_BINARIES := $(CURDIR)/bin/test
test: ## Run all tests, with a real Cassandra (needs Java 17 or 11, and Maven); ARGS=-count=1 ignores cached results
	go build -buildvcs=false -ldflags=-w -o bin/test/ ./cmd/ringlet ./test/skewed ./test/cassandra/local
	@bin/test/local share $(MAKE) --no-print-directory --keep-going -j$(words $(LANES)) $(LANES:%=lane-%)

lane-clicks lane-cluster lane-rest: NICE := nice -n 3
lane-campaign: NICE := nice -n 10
lane-%: FORCE
	@$(NICE) $(GO_TEST) -p 1 $(addprefix ./,$(SUITES_$*))
	$(if $(filter rest,$*),@cd tools && $(NICE) $(GO_TEST) ./...)

# The tag keeps Pebble on the compressor that releases have, and spares compiling one in C.
# The longest suites come first. The commands and the parsers are left out for their time.
RACE := -race -tags pebblegozstd ./node ./internal/store/... ./client/... ./idgen/... ./internal/transfer \
	$(patsubst %,./internal/%/...,cluster concurrency edge geodns outbound server service)
test-race: ## Run the server's in-process tests, and the store's on a real Cassandra, under the race detector (needs a C compiler)
	CGO_ENABLED=1 $(GO_TEST) $(RACE)

compile-race:
	CGO_ENABLED=1 go list -export -deps -test $(RACE) >/dev/null

FUZZ_TIME ?= 10s
fuzz: ## Run each fuzz target for FUZZ_TIME=10s
	@grep -rEo --include='*_test.go' '^func Fuzz[[:alnum:]_]*' . | sort | while IFS=': ' read -r file _ target; do \
		echo "$$target in $${file%/*}"; \
		go -C "$${file%/*}" test -vet=off -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZ_TIME) . || exit; \
	done

generate: ## Write the manual's tables and the web app's types from the code (needs npm)
	go test ./docs -update
	go -C tools run ./webtypes

lint: ## Type-check, vet and lint all code, and check that what is generated is current (needs npm)
	$(GOLANGCI_LINT) run ./...
	cd tools && $(GOLANGCI_LINT) run ./...
	go test -vet=off ./docs
	go -C tools run ./webtypes -check
	npm exec --yes --package=typescript@$(TYPESCRIPT_VERSION) -- tsc -p internal/server/web

bench: ## Measure beside nginx (needs nginx, wrk and two idle cores); ARGS=-h lists the options
	go run ./test/bench $(ARGS)

chaos: ## Hold three regions to the promises under faults (needs Linux, root and Java); ARGS=-h lists the options
	@go build -o bin/ringlet-chaos ./test/chaos
	@bin/ringlet-chaos $(ARGS)

cassandra-up: ## Start one Cassandra node for each name in REGIONS="us eu"; JIT=full tunes for benchmarks
	@go run ./test/cassandra/local up $(if $(filter full,$(JIT)),-full-jit) $(REGIONS)

cassandra-down: ## Stop those nodes and drop their data
	@go run ./test/cassandra/local down

cassandra-nodetool: ## Run nodetool on one of them: NODE=2 ARGS=status
	@go run ./test/cassandra/local nodetool $(or $(NODE),1) $(or $(ARGS),status)

# Go decides what is out of date.
dist/%/ringlet: FORCE
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) go build $(RELEASE_FLAGS) -ldflags '-s -w $(LDFLAGS)' -o $@ ./cmd/ringlet

image: dist/linux-$(ARCH)/ringlet ## Build dist/ringlet-image.tar without Docker; PUSH=REGISTRY/NAME:TAG pushes it too, ARCH=arm64 cross-builds
	go -C tools run ./image -binary ../$< -version '$(VERSION)' -out ../dist/ringlet-image.tar -push '$(PUSH)'

dist: $(PLATFORMS:%=dist/%/ringlet) ## Build the archives, the packaged chart and their checksums in dist/release (needs Helm)
	rm -rf dist/release
	helm package helm/ringlet --app-version '$(VERSION)' --destination dist/release
	go -C tools run ./dist -version '$(VERSION)' -readme ../README.md -out ../dist/release $(^:%=../%)

manifests: ## Render deploy/k8s from the chart (needs Helm)
	deploy/k8s/render

test-k8s: ## Test the chart on the cluster that CONTEXT=name names; see docs/operating/kubernetes.md
	$(if $(filter command line,$(origin CONTEXT)),,$(error name a kubectl context, as in: make test-k8s CONTEXT=kind-kind))
	go test -count=1 -v -timeout 20m ./test/k8s/live -context '$(or $(CONTEXT),$(error CONTEXT is empty))' -image '$(or $(IMAGE),localhost/ringlet:dev)' -cassandra-ips '$(CASSANDRA_IPS)' $(ARGS)
