package agent

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

var (
	// claudeModel matches the id of one of Anthropic's models, in any cloud's form, at the end of a name.
	claudeModel = text.Pattern(`(?i)(([a-z]{2,6}\.|us-gov\.)?anthropic[./])?` +
		`claude(([-.]\d){1,2}-[a-z]+|-[a-z]+([-.]\d{1,2}){1,2})(-v\d)?([-@]\d{8}|-latest)?(-v\d(:\d)?)?$`)
	publicAlias = text.Pattern(`(?i)^(|default|opus|opusplan|sonnet|haiku|private-[0-9a-f]{6})$`)
)

// PublicModel returns a name for the model that gives no secret away. A workflow may name its model by
// a secret, such as a Bedrock address with an account number, and a step cannot tell whether it did.
// So only the id of a Claude model is kept. Any other name becomes a short digest, which keeps models apart.
func PublicModel(model string) string {
	model, _, _ = strings.Cut(model, "[") // the mark of a larger context window
	if publicAlias().MatchString(model) {
		return model
	}
	if id := claudeModel().FindString(model); id != "" {
		return id
	}
	sum := sha256.Sum256([]byte(model))
	return fmt.Sprintf("private-%x", sum[:3])
}
