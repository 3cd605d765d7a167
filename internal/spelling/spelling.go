// Package spelling finds the name that a misspelt one was meant to be.
package spelling

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the position of the name that is likeliest to have been meant, whatever the letter case.
// It reports false if none is near, since a wild guess misleads.
func Nearest(typed string, names []string) (nearest int, found bool) {
	typed = strings.ToLower(typed)
	best := 0
	for i, name := range names {
		if cost, near := distance(typed, strings.ToLower(name)); near && (!found || cost < best) {
			nearest, best, found = i, cost, true
		}
	}
	return nearest, found
}

// distance counts slips of the hand. A name is near if a quarter of it or so has slipped, or if typed abridges it.
func distance(typed, name string) (slips int, near bool) {
	const shortestAbridged = 3
	length := max(utf8.RuneCountInString(typed), utf8.RuneCountInString(name))
	if slips = levenshtein.ComputeDistance(typed, name); slips == 2 && sameLetters(typed, name) {
		slips = 1 // Two letters changed places.
	}
	abridges := len(typed) >= shortestAbridged && (strings.HasPrefix(name, typed) || slices.Contains(strings.Split(name, "_"), typed))
	return slips, slips <= (length+1)/4 || abridges
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
}
