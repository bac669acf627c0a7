package config

// Pack says how a thread is packed into a prompt.
type Pack struct{}

func defaultPack() Pack { return Pack{} }
