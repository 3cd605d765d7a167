package delta

import (
	"encoding/json"
	"slices"
	"strings"
)

const (
	statsColumnsKey   = "delta.dataSkippingStatsColumns"
	indexedColumnsKey = "delta.dataSkippingNumIndexedCols"
)

// Skipping returns the configuration that names the columns by which readers may skip
// these files: those for which each file has bounds or only nulls. The protocol lets any
// bound be missing, but delta-rs's pyarrow reader takes a missing one to match no row.
func (s *Schema) Skipping(files []*Add) map[string]string {
	// Readers differ on how the list escapes these characters.
	names := slices.DeleteFunc(s.Stored.Names(), func(name string) bool { return strings.ContainsAny(name, ",.`") })
	if len(files) == 0 {
		names = nil
	}
	for _, file := range files {
		var stats struct {
			NumRecords int64
			MinValues  map[string]json.RawMessage
			NullCount  map[string]int64
		}
		err := json.Unmarshal([]byte(file.Stats), &stats)
		names = slices.DeleteFunc(names, func(name string) bool {
			return err != nil || stats.MinValues[name] == nil && stats.NullCount[name] != stats.NumRecords
		})
	}
	if len(names) == 0 {
		return map[string]string{indexedColumnsKey: "0"}
	}
	for i, name := range names {
		if !isIdentifier(name) {
			names[i] = "`" + name + "`"
		}
	}
	return map[string]string{statsColumnsKey: strings.Join(names, ",")}
}

func isIdentifier(name string) bool {
	const letters = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.IndexAny(name, letters) == 0 && strings.Trim(name, letters+"0123456789") == ""
}
