package segment_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
)

func TestSpoolThatBypassesTheCacheIsKeptWhole(t *testing.T) {
	store := must(segment.Open(ctx, t.TempDir(), dirs.Options{Create: true}))
	defer func() { check(store.Close()) }()
	table := must(store.CreateTable(ctx, "t", nil, nil))
	stage := table.NewStage("big.csv", 0)
	defer stage.Close()
	spool := must(stage.Spool())
	spool.Bypass()
	content, offset := make([]byte, 5*disk.BypassBytes/2+7), int64(0)
	must(rand.NewChaCha8([32]byte{}).Read(content))
	for piece := range slices.Chunk(content, 300_000) {
		offset += int64(must(spool.WriteAt(piece, offset)))
	}
	if kept := must(inbox.Of(table).Reject(ctx, stage, manifest.Load{}, "why")); must(readKept(table, kept)) != string(content) {
		t.Errorf("the %d bytes kept are not the %d written", kept.Size, len(content))
	}
}
