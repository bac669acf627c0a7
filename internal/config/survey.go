package config

// Survey says which files of a repository count, and what the counts mean.
type Survey struct {
	ExcludeDirectories []string `yaml:"exclude_directories" doc:"Directories with these names are left out, at any depth. Names such as bin and out are left out only where they hold built files."`
	SmallBelow         int      `yaml:"small_below" min:"0" doc:"A project with fewer files of code is noted as small."`
	LargeAbove         int      `yaml:"large_above" min:"0" doc:"A project with more files of code is noted as large."`
	ComprehensiveAbove float64  `yaml:"comprehensive_above" min:"0" doc:"With more test files per source file than this, spec.tdd is detected as comprehensive."`
}

func defaultSurvey() Survey {
	return Survey{
		ExcludeDirectories: []string{
			"node_modules", ".pnpm", "bower_components", ".git", ".svn", ".hg", "dist", "build", "out", ".next", ".nuxt", "vendor",
			"venv", ".venv", "__pycache__", "target", "bin", "obj", "coverage", ".nyc_output", "__generated__", ".graphql",
		},
		SmallBelow:         5,
		LargeAbove:         500,
		ComprehensiveAbove: 0.3,
	}
}
