package home

// Values returns all of config.yaml, for settings that only a plugin understands.
func (h Home) Values() (map[string]any, error) { return h.readConfig() }
