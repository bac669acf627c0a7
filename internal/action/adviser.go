package action

import (
	"cmp"

	"github.com/scopefit/scopefit/internal/bot"
)

// adviser is the model that the inputs or the environment name, or nil. A run that
// gets no secrets, such as Dependabot's, lacks the key, and must not fail for that.
func (s *step) adviser() *bot.Adviser {
	inputs := map[string]string{
		"SCOPEFIT_SIZE_MODEL": s.GetInput("size_model"),
		"ANTHROPIC_API_KEY":   s.GetInput("anthropic_api_key"),
	}
	adviser, err := bot.AdviserFromEnv(func(name string) string { return cmp.Or(inputs[name], s.Getenv(name)) })
	s.warn("The rules size the issue, since no model can be asked", err)
	return adviser
}
