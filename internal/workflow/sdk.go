package workflow

import "github.com/scopefit/scopefit/internal/text"

var agentSDK = text.Pattern(`claude[-_](agent|code)[-_]sdk`)

// NamesAgentSDK reports whether the step's script installs or imports the Agent SDK, under its present or its former name.
func (s Step) NamesAgentSDK() bool { return agentSDK().MatchString(s.Script()) }
