package config

// Tokens says how tokens are counted.
type Tokens struct {
	Factor float64 `yaml:"factor" min:"0.5" max:"5" doc:"Claude's tokens per cl100k token: about 1.2 for models before Opus 4.7, and 1.5 for later ones."`
}

func defaultTokens() Tokens { return Tokens{Factor: 1.4} }
