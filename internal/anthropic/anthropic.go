// Package anthropic asks a model for a summary or an answer, through the Messages API:
// https://docs.anthropic.com/en/api/messages
package anthropic

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/pack"
	"github.com/scopefit/scopefit/internal/text"
)

const (
	defaultBaseURL = "https://api.anthropic.com"
	defaultTimeout = 15 * time.Second
	apiVersion     = "2023-06-01"
	maxAttempts    = 3
	firstBackoff   = 500 * time.Millisecond
	// thinkingTokens is the further room for a model that cannot be told not to think.
	thinkingTokens = 4000
	maxReplyBytes  = 1 << 20
)

// A Client asks one model.
type Client struct {
	endpoint, key, model string
	timeout              time.Duration // For one answer, retries included.
	http                 *http.Client
}

// New returns a client for the model that the variable PREFIX_MODEL names, or nil if it names
// none. A key alone turns nothing on, since many machines have one set for other reasons. It
// also reads ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL and PREFIX_TIMEOUT.
func New(getenv func(string) string, prefix string) (*Client, error) {
	setting := func(name string) string { return strings.TrimSpace(getenv(name)) }
	c := &Client{key: setting("ANTHROPIC_API_KEY"), model: setting(prefix + "_MODEL")}
	if c.model == "" {
		return nil, nil
	}
	if c.key == "" {
		return nil, fmt.Errorf("asking a model needs ANTHROPIC_API_KEY; set it, or unset %s_MODEL", prefix)
	}
	base, err := url.Parse(cmp.Or(setting("ANTHROPIC_BASE_URL"), defaultBaseURL))
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, errors.New("ANTHROPIC_BASE_URL is not a web address; write it like " + defaultBaseURL)
	}
	c.endpoint = base.JoinPath("v1", "messages").String()
	c.timeout, err = time.ParseDuration(cmp.Or(setting(prefix+"_TIMEOUT"), defaultTimeout.String()))
	if err != nil || c.timeout <= 0 {
		return nil, fmt.Errorf("%s_TIMEOUT is not a duration above zero; write it like 15s", prefix)
	}
	// A redirect would carry the key to wherever it points.
	c.http = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return c, nil
}

// Model is the name of the model that answers.
func (c *Client) Model() string { return c.model }

type request struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens"`
	System    string    `json:"system"`
	Messages  []message `json:"messages"`
	Thinking  thinking  `json:"thinking,omitzero"`
}

type thinking struct {
	Type string `json:"type"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type reply struct {
	Content    []struct{ Type, Text string }
	StopReason string `json:"stop_reason"`
	Usage      struct {
		InputTokens  int `json:"input_tokens"`
		OutputTokens int `json:"output_tokens"`
	}
	Error struct{ Type, Message string }
}

// errMustThink is the refusal of a model that always thinks.
var errMustThink = errors.New("HTTP 400: the model cannot do without thinking")

// A retryableError is a failure that another attempt may not meet.
type retryableError struct {
	error
	retryAfter time.Duration
}

func (e retryableError) Unwrap() error { return e.error }

// Ask returns the model's answer, which ends in [pack.GapMark] if maxTokens cut it short.
// It tries up to maxAttempts times within the time limit. The usage counts after an error too.
func (c *Client) Ask(ctx context.Context, instructions, question string, maxTokens int) (string, pack.Usage, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("no answer within %s", c.timeout))
	defer cancel()
	deadline, _ := ctx.Deadline()
	ask := request{
		Model:     c.model,
		MaxTokens: maxTokens,
		System:    instructions,
		Messages:  []message{{"user", question}},
		Thinking:  thinking{"disabled"}, // else it counts towards MaxTokens, and may use them up
	}

	var usage pack.Usage
	for backoff := firstBackoff; ; backoff *= 2 {
		usage.Requests++
		answer, err := c.post(ctx, ask)
		usage.InputTokens += answer.Usage.InputTokens
		usage.OutputTokens += answer.Usage.OutputTokens
		if err == nil {
			words, err := answer.text()
			return words, usage, err
		}
		if errors.Is(err, errMustThink) && ask.Thinking.Type != "" {
			ask.Thinking, ask.MaxTokens = thinking{}, maxTokens+thinkingTokens
			continue
		}
		retryable, again := errors.AsType[retryableError](err)
		wait := max(retryable.retryAfter, backoff)
		if !again || usage.Requests >= maxAttempts || time.Until(deadline) < wait {
			return "", usage, cmp.Or(context.Cause(ctx), err)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return "", usage, context.Cause(ctx)
		}
	}
}

func (c *Client) post(ctx context.Context, ask request) (reply, error) {
	body, err := json.Marshal(ask)
	if err != nil {
		return reply{}, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-Api-Key", c.key)
	req.Header.Set("Anthropic-Version", apiVersion)
	resp, err := c.http.Do(req)
	if err != nil {
		return reply{}, retryableError{error: err}
	}
	defer resp.Body.Close()

	var answer reply
	malformed := json.NewDecoder(http.MaxBytesReader(nil, resp.Body, maxReplyBytes)).Decode(&answer)
	status := resp.StatusCode
	if status == http.StatusOK {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](malformed); tooLarge {
			return reply{}, fmt.Errorf("malformed reply: it is over the limit of %s", text.Bytes(maxReplyBytes))
		}
		if malformed != nil {
			return reply{}, fmt.Errorf("malformed reply: %w", malformed)
		}
		return answer, nil
	}
	if status == http.StatusBadRequest && strings.Contains(answer.Error.Message, "thinking") {
		return reply{}, errMustThink
	}
	err = errors.New(strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, text.Printable(text.Truncate(answer.Error.Type, 60)))))
	if status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError {
		seconds, _ := strconv.ParseInt(resp.Header.Get("Retry-After"), 10, 32) // 0 if it is absent.
		err = retryableError{err, time.Duration(seconds) * time.Second}
	}
	return reply{}, err
}

func (r reply) text() (string, error) {
	var words strings.Builder
	for _, block := range r.Content {
		if block.Type == "text" {
			words.WriteString(block.Text)
		}
	}
	switch {
	case r.StopReason == "refusal":
		return "", errors.New("it refused")
	case strings.TrimSpace(words.String()) == "":
		return "", errors.New("malformed reply: it holds no text")
	case r.StopReason == "max_tokens":
		words.WriteString(" " + pack.GapMark)
	}
	return words.String(), nil
}

// Explain words an error of [Client.Ask] for the public, who must not learn the API's address.
func Explain(err error) string {
	if _, unreached := errors.AsType[*url.Error](err); unreached {
		return "its API could not be reached"
	}
	if _, cutOff := errors.AsType[*net.OpError](err); cutOff {
		return "the connection to its API broke"
	}
	return err.Error()
}
