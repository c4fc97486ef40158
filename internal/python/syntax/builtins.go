package syntax

import (
	"strings"
	"unicode"
)

// builtins lists the names that need no import, between spaces.
const builtins = " Ellipsis Exception BaseException ExceptionGroup BaseExceptionGroup GeneratorExit KeyboardInterrupt" +
	" NotImplemented StopAsyncIteration StopIteration SystemExit ArithmeticError AssertionError AttributeError" +
	" BlockingIOError BrokenPipeError BufferError ChildProcessError ConnectionAbortedError ConnectionError" +
	" ConnectionRefusedError ConnectionResetError EOFError EnvironmentError FileExistsError FileNotFoundError" +
	" FloatingPointError IOError ImportError IndentationError IndexError InterruptedError IsADirectoryError KeyError" +
	" LookupError MemoryError ModuleNotFoundError NameError NotADirectoryError NotImplementedError OSError" +
	" OverflowError PermissionError ProcessLookupError PythonFinalizationError RecursionError ReferenceError" +
	" RuntimeError SyntaxError SystemError TabError TimeoutError TypeError UnboundLocalError UnicodeDecodeError" +
	" UnicodeEncodeError UnicodeError UnicodeTranslateError ValueError ZeroDivisionError Warning BytesWarning" +
	" DeprecationWarning EncodingWarning FutureWarning ImportWarning PendingDeprecationWarning ResourceWarning" +
	" RuntimeWarning SyntaxWarning UnicodeWarning UserWarning abs aiter all anext any ascii bin bool breakpoint" +
	" bytearray bytes callable chr classmethod compile complex copyright credits delattr dict dir divmod enumerate" +
	" eval exec exit filter float format frozenset getattr globals hasattr hash help hex id input int isinstance" +
	" issubclass iter len license list locals map max memoryview min next object oct open ord pow print property" +
	" quit range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip "

var builtin = setOf(builtins)

// IsBuiltin reports whether Python itself provides the name.
func IsBuiltin(name string) bool {
	return IsDunder(name) || builtin()[name]
}

// IsDunder reports whether name has the form __x__.
func IsDunder(name string) bool {
	return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// IsDottedName reports whether text is one or more identifiers joined by dots.
func IsDottedName(text string) bool {
	atStart := true
	for _, r := range text {
		switch {
		case 'a' <= r && r <= 'z':
			atStart = false
		case r == '.' && !atStart:
			atStart = true
		case r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) && !atStart:
			atStart = false
		default:
			return false
		}
	}
	return !atStart
}
