package specfiles

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text"
)

func TestAChunkOverTheSizeLimitIsNamed(t *testing.T) {
	top := t.TempDir()
	if err := os.Mkdir(filepath.Join(top, "billing"), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(top, "billing", "spec-refunds.md"), []byte(strings.Repeat("x", spec.MaxBytes+1)), 0o600); err != nil {
		t.Fatal(err)
	}
	_, unread := ChunksNear(top, spec.Group([]string{"billing.md"})[0])
	if len(unread) != 1 {
		t.Fatalf("unread: %v", unread)
	}
	if said := unread[0].Error(); !strings.Contains(said, "spec-refunds.md") || !strings.Contains(said, text.Bytes(spec.MaxBytes)) {
		t.Errorf("the reason is %q", said)
	}
}
