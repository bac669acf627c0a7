// Package report renders results for people: as Markdown for GitHub, and as
// plain text for a terminal. Other people's words go through it as text only.
package report
