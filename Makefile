export GO ?= go
export CGO_ENABLED = 0
DIST = dist
ARCHITECTURES = amd64 arm64

.PHONY: build install uninstall dist test stress interop matrix lint demo bench clean

build:
	packaging/build bin

# Built only if out of date, so that `sudo make install` after `make` needs no Go.
bin/THIRD-PARTY-NOTICES: go.mod $(shell find . -name '*.go' -o -name '*.s' -o -name help.txt -o -path './cmd/*/templates/*')
	packaging/build bin

# These two take PREFIX and DESTDIR.
install: bin/THIRD-PARTY-NOTICES
	packaging/files install

uninstall:
	packaging/files uninstall

dist: build
	packaging/dist "$(DIST)" $(ARCHITECTURES)

# A test whose program cannot be installed is skipped.
test:
	@scripts/install-test-tools || echo "The tests that need those programs will be skipped."
	@scripts/install-python-tools >/dev/null || echo "The tests that need those libraries will be skipped."
	$(GO) test ./...

# The race detector needs cgo. GOFLAGS carries it to the daemon that tests build.
stress:
	$(GO) test -tags stress -timeout 2h ./...
	CGO_ENABLED=1 GOFLAGS=-race $(GO) test -timeout 2h ./e2e ./fs/... ./internal/... ./loader ./query/... ./segment/... ./table/... ./views

# Checks against programs that are too large to install for every test run.
interop:
	scripts/install-test-tools interop
	scripts/install-interop-tools
	$(GO) test -tags interop -count 1 -timeout 30m -v ./e2e/interop
	$(GO) test -tags interop -run LibreOffice ./e2e
	$(GO) test -tags interop -count 1 -run TestAnotherModuleUsesTheGoAPI ./e2e
	$(GO) test -tags interop -count 1 -timeout 30m -run TestInstalled ./e2e
	cd bench && CGO_ENABLED=1 $(GO) test ./differential -queries 10000

# Takes KERNELS, SETUP, TEST and FILES; see the script.
matrix:
	scripts/matrix

lint:
	$(GO) vet ./...
	$(GO) vet -tags matrix ./e2e
	GOARCH=arm64 $(GO) vet ./...
	golangci-lint run ./...
	cd bench && CGO_ENABLED=1 $(GO) vet ./... && CGO_ENABLED=1 golangci-lint run ./...

demo: build
	scripts/demo

bench:
	CGO_ENABLED=1 bench/run $(BENCHFLAGS)

clean:
	rm -rf bin dist
