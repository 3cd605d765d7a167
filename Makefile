GO ?= go
export CGO_ENABLED = 0

.PHONY: build test lint demo bench clean

build:
	$(GO) build -trimpath -o bin/tablefs ./cmd/tablefs

test:
	$(GO) test ./...

lint:
	$(GO) vet ./...
	GOARCH=arm64 $(GO) vet ./...
	golangci-lint run ./...
	cd bench && CGO_ENABLED=1 $(GO) vet ./... && CGO_ENABLED=1 golangci-lint run ./...

demo: build
	scripts/demo

bench:
	CGO_ENABLED=1 bench/run $(BENCHFLAGS)

clean:
	rm -rf bin
