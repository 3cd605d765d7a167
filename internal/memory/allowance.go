package memory

// Allowance is a reservation that grows with what it covers, and never waits. One goroutine uses it at a time.
type Allowance struct {
	Share *Share
	// Free is how many bytes are covered without a reservation, so that work goes on when the budget is spent.
	Free int64

	// Most, unless it is 0, is the most that is ever covered.
	Most int64
	held int64
}

// Cover reports whether so many bytes in all may be held, and reserves what that takes.
func (a *Allowance) Cover(bytes int64) bool {
	if more := bytes - a.Covered(); more > 0 {
		if a.Most > 0 && bytes > a.Most || !a.Share.TryReserve(more) {
			return false
		}
		a.held += more
	}
	return true
}

// Covered is how many bytes may be held now.
func (a *Allowance) Covered() int64 { return a.Free + a.held }

// Release gives the reservation back. The allowance can be used again.
func (a *Allowance) Release() {
	if a.held > 0 {
		a.Share.Release(a.held)
		a.held = 0
	}
}
