package report

// Tests is how the command of "fix --verify-with" went without and with the rewrites.
type Tests struct {
	Command string `json:"command"`
	// Before and After are Passed, Failed or NotRun.
	Before    string `json:"before"`
	After     string `json:"after"`
	TakenBack bool   `json:"taken_back"`
}

// The results of a run of the tests.
const (
	Passed = "passed"
	Failed = "failed"
	NotRun = "not run"
)

func testsSentence(t *Tests) string {
	switch {
	case t.After == NotRun:
		return "The tests were not run, as there was nothing to rewrite."
	case t.TakenBack:
		return "The tests passed before the change and failed with it, so it was taken back."
	case t.After == Failed:
		return "Not verified: the tests fail with the change, as they did before it. The change was kept."
	case t.Before == Failed:
		return "The tests failed before the change, and pass with it."
	}
	return "The tests pass, before the change and with it."
}
