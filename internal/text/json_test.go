package text

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"
)

func TestExplainJSON(t *testing.T) {
	type Embedded struct {
		Turns *int `json:"turns"`
	}
	for data, want := range map[string]string{
		`{"run": {"turns": 3}}`:      `<nil>`,
		`{"run": {"turns": "3"}}`:    `"run.turns" is a JSON string, not a whole number`,
		`{"run": {"turns": 3.5}}`:    `"run.turns" is a JSON number 3.5, not a whole number`,
		`{"tags": "a"}`:              `"tags" is a JSON string, not a list`,
		`{"tags": [1]}`:              `"tags" is a JSON number, not text in quotes`,
		`[]`:                         `it is a JSON array, not an object`,
		`{"at": "2026-12-01 09:00"}`: `"2026-12-01 09:00" is not a time such as 2026-12-31T23:59:00Z`,
		`{"tags": [`:                 `not valid JSON: unexpected end of JSON input`,
		"{\n\"tags\": [],\n}":        `not valid JSON on line 3: invalid character '}' looking for beginning of object key string`,
	} {
		var value struct {
			Run  struct{ Embedded } `json:"run"`
			Tags []string           `json:"tags"`
			At   time.Time          `json:"at"`
		}
		if got := fmt.Sprint(ExplainJSON([]byte(data), json.Unmarshal([]byte(data), &value))); got != want {
			t.Errorf("%s: got %s, want %s", data, got, want)
		}
	}
}
