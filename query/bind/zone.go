package bind

import (
	"sync"
	"time"

	"example.com/tablefs/query/plan"
)

// zones spares each lookup of a path the reading of a zone's rules.
var zones sync.Map

// zoneOf returns the time_zone of the first table under a node, or nil if there is no table.
func zoneOf(node plan.Node) *time.Location {
	if scan, ok := node.(*plan.Scan); ok {
		return zoneNamed(scan.Snapshot.Properties()["time_zone"])
	}
	for _, input := range node.Inputs() {
		if zone := zoneOf(input); zone != nil {
			return zone
		}
	}
	return nil
}

func zoneNamed(name string) *time.Location {
	cached, _ := zones.Load(name)
	zone, found := cached.(*time.Location)
	if !found {
		zone, _ = time.LoadLocation(name) // The name was checked when it was set, and none means UTC.
		zones.Store(name, zone)
	}
	return zone
}
