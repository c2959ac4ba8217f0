//go:build go1.21

package record

// In a project, this file is replaced by one that describes the project's code.
var (
	module    string
	functions []function
	branches  []branch
	callSites []callSite
	// dataInterfaces are those whose values are taken apart, and so cannot be faked.
	dataInterfaces map[string]bool
)
