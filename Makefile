SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules --no-print-directory
export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS ?= -X main.version=$(VERSION)
# gRPC's debug pages, which nothing serves, make the linker keep every method: a fifth of the manager's size.
TAGS := grpcnotrace
GROUPS ?= core installer gittrack cleanup
PACKAGES ?= ./...
FILTER ?= .
# How many packages are tested at once. Each integration package runs a control plane of its own.
JOBS ?= 2
SCALE ?= 1
ROUNDS ?= 1
SEED ?= $$RANDOM
FAULTS ?= 200

# Name a program of your own here, and the pinned one is not built.
CONTROLLER_GEN ?= bin/controller-gen
CRD_REF_DOCS ?= bin/crd-ref-docs
GOLANGCI_LINT ?= bin/golangci-lint

.PHONY: help build generate test soak bench demo up down verify alerts lint programs

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: | need-go ## Build bin/manager and bin/kubectl-tenure.
	@hack/step.sh "Building cmd/" go build -tags $(TAGS) -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

generate: $(CONTROLLER_GEN) $(CRD_REF_DOCS) ## Write deep copies, CRDs, roles, webhooks (GROUPS), the chart and docs/api.md.
	@hack/generate.sh $(CONTROLLER_GEN) $(GROUPS)
	@hack/api-reference.sh $(CRD_REF_DOCS)
	@$(MAKE) chart

test: export CGO_ENABLED := 1
test: need-cc need-git programs ## Run the unit and integration tests with the race detector (PACKAGES, FILTER, JOBS).
	@hack/step.sh "Building the manager with the race detector" go build -race -o bin/manager-race ./cmd/manager
	@TENURE_MANAGER=$(CURDIR)/bin/manager-race hack/step.sh "Testing" go test -race -count 1 -p $(JOBS) -timeout 20m -run '$(FILTER)' $(PACKAGES)

soak: need-git programs build ## Work all kinds while things break, and check the audit log (SEED, FAULTS, FILTER).
	@TENURE_MANAGER=$(CURDIR)/bin/manager go test -count 1 -timeout 0 -v ./test/soak -seed $(SEED) -faults $(FAULTS) -only '$(FILTER)'

bench: programs build ## Time the operator against a bare client (SCALE, ROUNDS, FILTER).
	@TENURE_MANAGER=$(CURDIR)/bin/manager go test -tags bench -count 1 -timeout 0 -v -run '$(FILTER)' ./test/bench -scale $(SCALE) -rounds $(ROUNDS)

demo: up bin/gitserver | need-git ## Start the sandbox, and take a short tour of Tenure on it.
	@hack/demo.sh

up: programs build bin/sandbox ## Start the sandbox in the background.
	@TENURE_MANAGER=$(CURDIR)/bin/manager bin/sandbox up

down: bin/sandbox ## Stop the sandbox and wipe it.
	@bin/sandbox down

verify: need-git lint alerts ## Check generated files, modules, Go code, shell scripts and alert rules.
	@hack/step.sh "Checking generated files" hack/drift.sh $(MAKE) generate
	@for module in . hack/tools/*; do go -C $$module mod tidy -diff; done
	@hack/programs.sh shellcheck
	@git ls-files -z '*.sh' .ci/run | xargs -0 bin/shellcheck --external-sources
	@PATH="$(CURDIR)/bin:$$PATH" hack/step.sh "Checking the host scripts" go test -tags shellcheck -run Shellcheck ./internal/hostscript

alerts: ## Check the alert rules with promtool, and run their unit tests.
	@hack/programs.sh promtool
	@bin/promtool check rules charts/tenure/monitoring/rules.yaml
	@bin/promtool test rules test/chart/rules_test.yaml

lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint (PACKAGES).
	@hack/step.sh "Running go vet" go vet -tags bench,e2e,shellcheck $(PACKAGES)
	@hack/step.sh "Running golangci-lint" $(GOLANGCI_LINT) run $(PACKAGES)

programs: | need-go ## Put etcd, the Kubernetes programs and Helm in bin/.
	@hack/programs.sh kubernetes helm

bin/controller-gen: go.mod | need-go
	@hack/step.sh "Building controller-gen" go build -o $@ tool && touch $@

bin/%: hack/tools/%/go.mod | need-go
	@CGO_ENABLED=0 hack/step.sh "Building $*" go -C $(<D) build -o $(CURDIR)/$@ tool && touch $@

bin/sandbox: $(wildcard test/sandbox/*.go test/sandbox/cmd/*.go) go.mod | need-go
	@hack/step.sh "Building the sandbox" go build -o $@ ./test/sandbox/cmd && touch $@

bin/gitserver: $(wildcard test/gitserver/*.go test/gitserver/serve/*.go) go.mod | need-go
	@hack/step.sh "Building the git server" go build -o $@ ./test/gitserver/serve && touch $@

need-%:
	@command -v $* >/dev/null || { echo "This target needs '$*' on the PATH: install it and try again." >&2; exit 1; }

-include hack/release.mk
