package segment

// Operations that give space back, and so may use a log's reserve.
const (
	removeOperation = "remove"
	cleanOperation  = "clean"
)

const allTiers = 3

// spareAfter is how much room a change must leave in its log. The room is taken
// from the disk in advance and in tiers, so that on a full disk a refused load
// can still be recorded, then the removal of files, and last their deletion.
// Unlike a reserve file, it is never handed back for another program to take.
func (t *Table) spareAfter(st *state, ch *change) int64 {
	tiers := int64(allTiers - 1)
	switch {
	case ch.operation == cleanOperation:
		tiers = 0
	case ch.operation == removeOperation:
		tiers = 1
	case len(ch.add) > 0, len(ch.attach) > 0:
		tiers = allTiers
	}
	return t.spare(st, tiers)
}

// spare includes the decisions of the prepared transactions, and of one more.
func (t *Table) spare(st *state, tiers int64) int64 {
	return int64(len(st.pending)+1)*decisionBytes + tiers*t.store.tuning.headroom
}
