// Command scopefit sizes work for a coding agent before anyone pays for it.
package main

import (
	"os"

	"github.com/scopefit/scopefit/internal/cli"
)

func main() { os.Exit(cli.Main()) }
