//go:build unix

// Package pgtest gives a test a PostgreSQL cluster of its own on loopback.
package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"

	"github.com/jackc/pgx/v5"
)

// T is the part of [testing.TB] that is used here, which internal/tools/load has too.
type T interface {
	Helper()
	Cleanup(func())
	Fatal(args ...any)
	Fatalf(format string, args ...any)
}

// A Cluster is a running PostgreSQL server that is removed when its test ends.
type Cluster struct {
	bin, dir  string
	port      int
	account   *syscall.Credential // nil unless the test runs as root
	databases atomic.Int64
}

// Start creates and starts a cluster. It fails the test if PostgreSQL is not installed.
func Start(t T) *Cluster {
	t.Helper()
	// Not t.TempDir, whose parent is closed to the account that PostgreSQL runs as.
	dir, err := os.MkdirTemp("", "pgtest")
	if err != nil {
		t.Fatal(err)
	}
	c := &Cluster{bin: binaries(t), dir: dir, port: freePort(t)}
	t.Cleanup(func() {
		_ = c.command("pg_ctl", "stop", "--mode=immediate").Run() // The test may have stopped it.
		_ = os.RemoveAll(dir)
	})
	if os.Geteuid() == 0 {
		c.account = handOver(t, dir)
	}
	c.run(t, "initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	c.Resume(t)
	return c
}

// NewDatabase creates an empty database and returns its URL.
func (c *Cluster) NewDatabase(t T) string {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, c.url("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(ctx) }()
	name := fmt.Sprint("test", c.databases.Add(1))
	if _, err := conn.Exec(ctx, "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	return c.url(name)
}

// Crash stops the server without a checkpoint, so that it must recover from its log.
func (c *Cluster) Crash(t T) {
	t.Helper()
	c.run(t, "pg_ctl", "stop", "--mode=immediate")
}

// Resume starts the server on its old port and waits until it takes connections.
func (c *Cluster) Resume(t T) {
	t.Helper()
	options := fmt.Sprintf("-c listen_addresses=127.0.0.1 -c port=%d -c unix_socket_directories='' -c max_connections=200", c.port)
	c.run(t, "pg_ctl", "start", "--wait", "--timeout=120", "--log="+filepath.Join(c.dir, "log"), "--options="+options)
}

func (c *Cluster) url(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", c.port, database)
}

func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), filepath.Join(c.bin, program), args...)
	cmd.Dir = c.dir
	cmd.Env = []string{"PGDATA=" + filepath.Join(c.dir, "data"), "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: c.account}
	return cmd
}

func (c *Cluster) run(t T, program string, args ...string) {
	t.Helper()
	if out, err := c.command(program, args...).CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(c.dir, "log"))
		t.Fatalf("%s: %v\n%s\n%s", program, err, out, log)
	}
}

// binaries finds the server's programs: on PATH, or where Debian keeps them off it.
func binaries(t T) string {
	t.Helper()
	if path, err := exec.LookPath("pg_ctl"); err == nil {
		return filepath.Dir(path)
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl")
	if len(found) == 0 {
		t.Fatal("pg_ctl is not on PATH: install the PostgreSQL server")
	}
	return filepath.Dir(found[len(found)-1])
}

// handOver gives dir to an unprivileged account, because PostgreSQL refuses to run as root.
func handOver(t T, dir string) *syscall.Credential {
	t.Helper()
	nobody, err := user.Lookup("nobody")
	if err != nil {
		t.Fatal(err)
	}
	uid, _ := strconv.ParseUint(nobody.Uid, 10, 32)
	gid, _ := strconv.ParseUint(nobody.Gid, 10, 32)
	if err := os.Chown(dir, int(uid), int(gid)); err != nil {
		t.Fatal(err)
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func freePort(t T) int {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().(*net.TCPAddr).Port
}
