package bind

import (
	"slices"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// zoning is the tables of a query that have a time_zone, one for each zone.
type zoning []*plan.Scan

// with adds the tables under a node.
func (z zoning) with(node plan.Node) zoning {
	for _, scan := range plan.Scans(node) {
		if name := scan.Relation.TimeZone(); name != "" && !slices.ContainsFunc(z, func(s *plan.Scan) bool { return s.Relation.TimeZone() == name }) {
			z = append(slices.Clip(z), scan)
		}
		for _, origin := range scan.Origins {
			z = z.with(origin)
		}
	}
	return z
}

// location is the zone that the tables agree on, or nil.
func (z zoning) location() *time.Location {
	if len(z) != 1 {
		return nil
	}
	location, _ := sqlfilter.ZoneNamed(z[0].Relation.TimeZone()) // The name was checked when it was set.
	return location
}

// check refuses what a clock has bound, if that needed a zone and the tables offer several.
func (z zoning) check(clock *sqlfilter.Clock) error {
	if len(z) < 2 || !clock.Zoned() {
		return nil
	}
	return fault.Invalid.Errorf("the answer depends on the time zone, and %s has %s but %s has %s; "+
		"name the one that you mean, as in (at AT TIME ZONE %s)::date",
		syntax.QuoteName(z[0].Table), z[0].Relation.TimeZone(), syntax.QuoteName(z[1].Table), z[1].Relation.TimeZone(), syntax.QuoteString(z[0].Relation.TimeZone()))
}

// inOwnZone binds a statement, or a view, in the zone of its tables. That is known only afterwards,
// so if it mattered and the guess was wrong, the statement is to be bound again.
func (b *binder) inOwnZone(view string, q *syntax.Query) (result, error) {
	outer := b.clock
	defer func() { b.clock = outer }()
	b.clock = &sqlfilter.Clock{Zone: b.zones[view], Now: b.now}
	r, err := b.query(q, surroundings{}, asTable)
	if err != nil {
		return r, err
	}
	tables := zoning{}.with(r.node)
	b.zones[view] = tables.location()
	b.misplaced = b.misplaced || b.clock.Zoned() && b.clock.Zone.String() != b.zones[view].String()
	b.volatile = b.volatile || b.clock.Volatile()
	return r, tables.check(b.clock)
}
