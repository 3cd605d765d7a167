package types

import "strconv"

// DistinctNames is Names for a format that finds columns by name. A name that
// comes again gets the first of _1, _2 and so on that no column has.
func (s Schema) DistinctNames() []string {
	names, taken, suffixes := s.Names(), map[string]bool{}, map[string]int{}
	for _, name := range names {
		taken[name] = true
	}
	for i, name := range names {
		if _, seen := suffixes[name]; !seen {
			suffixes[name] = 0
			continue
		}
		for taken[names[i]] {
			suffixes[name]++
			names[i] = name + "_" + strconv.Itoa(suffixes[name])
		}
		taken[names[i]] = true
	}
	return names
}
