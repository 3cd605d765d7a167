package main

import (
	"context"
	"log/slog"
	"sync"

	"github.com/coreos/go-systemd/v22/daemon"
)

// notifyReady tells systemd, if that started this process, that the mount is
// ready, and that it is stopping once ctx ends or the result is called.
func notifyReady(ctx context.Context) (stopping func()) {
	notify(daemon.SdNotifyReady)
	stopping = sync.OnceFunc(func() { notify(daemon.SdNotifyStopping) })
	context.AfterFunc(ctx, stopping)
	return stopping
}

func notify(state string) {
	if _, err := daemon.SdNotify(false, state); err != nil {
		slog.Warn("cannot notify the service manager", "state", state, "error", err)
	}
}
