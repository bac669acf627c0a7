package config

// Spec says where specs live and how they are judged.
type Spec struct{}

func defaultSpec() Spec { return Spec{} }
