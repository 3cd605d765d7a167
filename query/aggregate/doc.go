// Package aggregate computes GROUP BY and DISTINCT.
//
// Each worker keeps a table of groups, and accumulators that hold a state for
// each. Functions are computed from those states, so calls can share them. A
// table that outgrows the budget is written out in partitions, which are then
// aggregated one at a time. DISTINCT calls and medians are reduced by stages of
// their own, whose rows feed the same tables afterwards.
//
// Groups come in the order of their first rows, and no state depends on the
// order of its values, so a result is the same whatever the cores or the budget.
package aggregate
