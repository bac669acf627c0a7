package config

// Tokens says how tokens are counted.
type Tokens struct{}

func defaultTokens() Tokens { return Tokens{} }
