package plan

import "slices"

func (n *Scan) Inputs() []Node      { return nil }
func (n *Values) Inputs() []Node    { return nil }
func (n *Filter) Inputs() []Node    { return []Node{n.Input} }
func (n *Project) Inputs() []Node   { return []Node{n.Input} }
func (n *Aggregate) Inputs() []Node { return []Node{n.Input} }
func (n *Join) Inputs() []Node      { return []Node{n.Left, n.Right} }
func (n *Sort) Inputs() []Node      { return []Node{n.Input} }
func (n *Limit) Inputs() []Node     { return []Node{n.Input} }
func (n *Union) Inputs() []Node     { return n.Branches }

func (n *Scan) Columns() []Column    { return n.Read }
func (n *Values) Columns() []Column  { return n.Out }
func (n *Filter) Columns() []Column  { return n.Input.Columns() }
func (n *Project) Columns() []Column { return append(slices.Clip(n.Keep), Assigned(n.Compute)...) }
func (n *Sort) Columns() []Column    { return n.Input.Columns() }
func (n *Limit) Columns() []Column   { return n.Input.Columns() }
func (n *Union) Columns() []Column   { return n.Out }

func (n *Aggregate) Columns() []Column {
	columns := Assigned(n.Keys)
	for _, call := range n.Calls {
		columns = append(columns, call.Column)
	}
	return columns
}

func (n *Join) Columns() []Column {
	if n.Mark != nil {
		return append(slices.Clip(n.Keep), n.Mark)
	}
	return n.Keep
}

// Assigned lists the columns that some assignments fill.
func Assigned(assignments []Assignment) []Column {
	columns := make([]Column, len(assignments))
	for i, a := range assignments {
		columns[i] = a.Column
	}
	return columns
}
