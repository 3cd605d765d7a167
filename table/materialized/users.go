package materialized

// Reading returns the name of a materialized view that reads a table, or "".
func (k *Keeper) Reading(table string) (string, error) {
	views, err := k.store.Materialized()
	for _, name := range views.Names() {
		// One that cannot be read anyway loses nothing.
		if st, err := k.state(name, views[name]); err == nil {
			if _, reads := st.Sources[table]; reads {
				return name, nil
			}
		}
	}
	return "", err
}
