package cli

import (
	"fmt"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/workspace"
)

// whatIfConfig loads the file of --what-if, and applies --profile. It is nil without that flag.
func (a *app) whatIfConfig(path string) (*config.Config, error) {
	if path == "" {
		return nil, nil
	}
	cfg, err := workspace.ReadConfig(path, a.parents("."))
	if err := a.warnIfNotUTF8(err); err != nil {
		return nil, fmt.Errorf("--what-if: %w", err)
	}
	a.warnOfConfig(cfg)
	cfg, err = a.withProfile(cfg)
	return &cfg, err
}
