package server

import (
	"context"
	"fmt"
	"net"
	"net/http"
)

// Check asks the server that listens on addr whether it is ready. It is the health check of an
// image that has no shell and no curl.
func Check(ctx context.Context, addr string) error {
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return err
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(host, port)+"/readyz", nil)
	if err != nil {
		return err
	}
	// Not the default transport, which would go through any proxy that is set for GitHub.
	client := http.Client{Transport: &http.Transport{}, Timeout: readyTimeout + headerTimeout}
	resp, err := client.Do(req)
	if err != nil {
		return fmt.Errorf("no server answers: %w", err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the server is not ready (%s); see its log", resp.Status)
	}
	return nil
}
