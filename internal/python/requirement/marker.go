package requirement

import (
	"slices"
	"strings"
)

// marker takes comparisons joined by "and" and "or". As nothing is evaluated, it only counts parentheses.
func (s *scanner) marker() error {
	for open := 0; ; {
		for s.take("(") {
			open++
		}
		if err := s.comparison(); err != nil {
			return err
		}
		for open > 0 && s.take(")") {
			open--
		}
		switch {
		case s.word("and", "or"):
		case open > 0:
			return s.expected(`")"`)
		default:
			return nil
		}
	}
}

func (s *scanner) comparison() error {
	const operand = "a marker variable or a quoted string"
	if !s.operand() {
		return s.expected(operand)
	}
	if s.operator() == "" {
		if s.word("not"); !s.word("in") {
			return s.expected("a comparison")
		}
	}
	if !s.operand() {
		return s.expected(operand)
	}
	return nil
}

func (s *scanner) operand() bool {
	for _, quote := range []string{`"`, `'`} {
		if s.take(quote) {
			s.until(quote)
			return s.take(quote)
		}
	}
	// The dotted names are those of PEP 345, which pip still reads.
	return s.word(strings.Fields(`python_version python_full_version os_name sys_platform platform_release platform_system
		platform_version platform_machine platform_python_implementation implementation_name implementation_version extra
		os.name sys.platform platform.version platform.machine platform.python_implementation python_implementation`)...)
}

// word takes the next name if it is one of words.
func (s *scanner) word(words ...string) bool {
	ahead := *s
	found := slices.Contains(words, ahead.name())
	if found {
		*s = ahead
	}
	return found
}
