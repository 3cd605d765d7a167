package memory

// NewWorkBudget returns a budget apart from the process's, in which about n bytes can be reserved.
func NewWorkBudget(n int64) *Budget { return NewBudget(n * 100 / workPercent) }
