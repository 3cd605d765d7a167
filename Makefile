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

# Each part ends within 20 minutes on two cores.
STRESS = store engine sweeps loader mount shapes race race-mount
stress: $(STRESS:%=stress-%)
.PHONY: $(STRESS:%=stress-%)
stress_test = $(GO) test -count 1 -timeout 30m
SWEEPS = AtEveryStep|AfterEveryDamage

stress-store:
	$(stress_test) -tags stress ./segment/...
stress-engine:
	$(stress_test) -tags stress -skip '$(SWEEPS)' ./table/engine
stress-sweeps:
	$(stress_test) -tags stress -run '$(SWEEPS)' ./table/engine
stress-loader:
	$(stress_test) -tags stress ./loader
stress-mount:
	$(stress_test) -tags stress -skip TestShapes ./e2e
stress-shapes:
	$(stress_test) -tags stress -run TestShapes ./e2e

# The race detector needs cgo. GOFLAGS carries it to the daemon that tests build.
stress-race stress-race-mount: export CGO_ENABLED = 1
stress-race stress-race-mount: export GOFLAGS += -race
stress-race:
	$(stress_test) ./internal/... ./loader ./query/... ./segment/... ./table/... ./views/...
stress-race-mount:
	$(stress_test) ./e2e ./fs/...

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
