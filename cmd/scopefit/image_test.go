//go:build integration

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

// TestIntegrationImage builds the Dockerfile's final stage and runs it as the
// image says. No base image can be pulled here, so a folder stands in for the
// build stage.
func TestIntegrationImage(t *testing.T) {
	root, stage, storage := testbin.Root(t), t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(stage, "etc/ssl/certs/ca-certificates.crt"), "")
	if err := os.MkdirAll(filepath.Join(stage, "out/data"), 0o755); err != nil {
		t.Fatal(err)
	}
	run(t, buildContext(t), offline("CGO_ENABLED=0"), "go", "build", "-trimpath", "-o", filepath.Join(stage, "out/scopefit"), "./cmd/scopefit")

	global := []string{"--root", filepath.Join(storage, "root"), "--runroot", filepath.Join(storage, "run"), "--storage-driver", "vfs"}
	buildah := func(args ...string) string { return run(t, root, nil, "buildah", slices.Concat(global, args)...) }
	buildah("build", "--isolation", "chroot", "--pull-never", "--format", "docker", "--build-context", "build="+stage, "--tag", "scopefit", ".")

	var inspected struct {
		Docker struct {
			Config struct {
				User            string
				Env             []string
				Entrypoint, Cmd []string
				Volumes         map[string]struct{}
				Healthcheck     struct{ Test []string }
			}
		}
	}
	if err := json.Unmarshal([]byte(buildah("inspect", "--type", "image", "scopefit")), &inspected); err != nil {
		t.Fatal(err)
	}
	image := inspected.Docker.Config
	_, hasVolume := image.Volumes["/data"]
	if image.User != "65532:65532" || !hasVolume || !slices.Contains(image.Env, "SCOPEFIT_ADDR=0.0.0.0:8080") || len(image.Healthcheck.Test) < 2 {
		t.Fatalf("the image's settings: %+v", image)
	}

	container := strings.TrimSpace(buildah("from", "--pull-never", "scopefit"))
	inContainer := func(env []string, command ...string) []string {
		args := []string{"run", "--isolation", "chroot", "--network", "host"}
		for _, setting := range env {
			args = append(args, "--env", setting)
		}
		return slices.Concat(args, []string{container, "--"}, command)
	}
	gh := githubtest.New(t, githubtest.Options{})
	env := slices.DeleteFunc(servertest.Env(gh, ""), func(setting string) bool { return setting == "SCOPEFIT_DB=" })
	serve := inContainer(env, slices.Concat(image.Entrypoint, image.Cmd)...)
	server, err := servertest.Start(t.TempDir(), os.Environ(), slices.Concat([]string{"buildah"}, global, serve)...)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Stop()

	askAndAwaitRun(t, gh, server)
	buildah(inContainer([]string{"SCOPEFIT_ADDR=" + strings.TrimPrefix(server.URL, "http://")}, image.Healthcheck.Test[1:]...)...)
}

// buildContext copies what .dockerignore lets the build stage see.
func buildContext(t *testing.T) string {
	root, dir := testbin.Root(t), t.TempDir()
	ignore, err := os.ReadFile(filepath.Join(root, ".dockerignore"))
	if err != nil {
		t.Fatal(err)
	}
	for pattern := range strings.FieldsSeq(string(ignore)) {
		if name, kept := strings.CutPrefix(pattern, "!"); kept {
			run(t, root, nil, "cp", "-R", name, dir)
		}
	}
	return dir
}
