package query

// Unpruned returns the same plan with every index and statistic turned off.
func (p *Plan) Unpruned() *Plan {
	unpruned := *p
	unpruned.unpruned = true
	return &unpruned
}
