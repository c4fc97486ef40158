package syntax

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

// prepare checks that the source is text and fills f.buf, the copy of it that the
// lexer reads. The copy has the same offsets, but is padded, has LF for each lone
// CR, and in every coding has the shape of UTF-8: a character outside ASCII is one
// byte from 0xC0 up followed by bytes from 0x80 to 0xBF. So the second byte of a
// Shift JIS character is never taken for a backslash. A source that is like that
// already, with the padding in its spare capacity, serves as it is.
func (f *File) prepare() *Error {
	src := f.Src
	if len(src) > MaxFileSize {
		return &Error{0, fmt.Sprintf("the file is larger than %d MiB; split it, or exclude it", MaxFileSize>>20)}
	}
	if spare := src[len(src):cap(src)]; bytes.HasPrefix(spare, make([]byte, padding)) && bytes.IndexByte(src, '\r') < 0 {
		f.buf = src[:len(src)+padding]
	} else {
		f.copySource()
	}
	text := view(src)
	if strings.HasPrefix(text, textfile.Mark) {
		f.textStart = len(textfile.Mark)
	}
	if i := bytes.IndexByte(src, 0); i >= 0 {
		return &Error{i, "the file has a NUL byte, so it is UTF-16 or binary, which Python cannot read; save it as UTF-8 without that byte, or exclude the file"}
	}
	return f.applyCoding()
}

// copySource makes f.buf a copy of the source, which may be changed.
func (f *File) copySource() {
	f.copied = append(room(f.copied, len(f.Src)+padding), f.Src...)
	f.copied = append(f.copied, make([]byte, padding)...)
	f.buf = f.copied
	for i := 0; ; i++ {
		n := bytes.IndexByte(f.buf[i:], '\r')
		if n < 0 {
			break
		}
		if i += n; f.buf[i+1] != '\n' {
			f.buf[i] = '\n'
		}
	}
}

// applyCoding checks the text against the coding that it declares.
func (f *File) applyCoding() *Error {
	declared, at := declaredCoding(view(f.buf[:len(f.Src)]), f.textStart)
	name := strings.ReplaceAll(strings.ToLower(declared), "_", "-")
	if name == "" || name == "utf-8" || strings.HasPrefix(name, "utf-8-") {
		return f.checkUTF8()
	}
	if f.textStart > 0 {
		return &Error{at, fmt.Sprintf("the file starts with a UTF-8 byte order mark but declares the coding %.40q; declare utf-8", declared)}
	}
	var bad int
	switch name = codingKey(name); name {
	case "utf8", "u8", "utf", "cp65001":
		return f.checkUTF8()
	case "ascii", "usascii", "us", "646":
		bad = slices.IndexFunc(f.Src, func(c byte) bool { return c >= utf8.RuneSelf })
	default:
		if f.coding = codingNamed(name); f.coding == nil {
			return &Error{at, fmt.Sprintf("the coding %.40q is unknown or not supported; save the file as UTF-8 and declare that", declared)}
		}
		f.copySource()
		bad = f.maskCharacters()
	}
	if bad >= 0 {
		return &Error{bad, fmt.Sprintf("byte 0x%02x is not valid in the declared coding %.40q; save the file as UTF-8 and declare that", f.Src[bad], declared)}
	}
	return nil
}

func (f *File) checkUTF8() *Error {
	if utf8.Valid(f.Src) {
		return nil
	}
	for i := 0; ; {
		r, size := utf8.DecodeRune(f.Src[i:])
		if r == utf8.RuneError && size == 1 {
			return &Error{i, fmt.Sprintf("byte 0x%02x is not valid UTF-8; save the file as UTF-8, or declare its coding on the first line", f.Src[i])}
		}
		i += size
	}
}

// declaredCoding finds a coding line (PEP 263) and returns the name with its offset.
func declaredCoding(text string, i int) (name string, offset int) {
	for range 2 {
		line, _, _ := strings.Cut(text[i:], "\n")
		rest := strings.TrimLeft(line, " \t\f\r")
		if rest != "" && rest[0] != '#' {
			break
		}
		for rest != "" {
			if _, rest, _ = strings.Cut(rest, "coding"); rest == "" || rest[0] != ':' && rest[0] != '=' {
				continue
			}
			rest = strings.TrimLeft(rest[1:], " \t")
			n := 0
			for n < len(rest) && (isLetter(rest[n]) || isDigit(rest[n]) || rest[n] == '-' || rest[n] == '.') {
				n++
			}
			if n > 0 {
				return rest[:n], i + len(line) - len(rest)
			}
		}
		i = min(i+len(line)+1, len(text))
	}
	return "", 0
}

// codingKey reduces the lower-case spellings of a coding's name to one.
func codingKey(name string) string {
	for _, prefix := range [...]string{"latin-1-", "iso-8859-1-", "iso-latin-1"} {
		if strings.HasPrefix(name, prefix) { // as Emacs writes them, with a suffix such as "unix"
			return "latin1"
		}
	}
	name = strings.ReplaceAll(name, "-", "")
	for _, prefix := range [...]string{"windows", "ibm", "ms", ""} {
		if rest, ok := strings.CutPrefix(name, prefix); ok && rest != "" && rest != "646" && isDigit(rest[0]) {
			return "cp" + rest
		}
	}
	return name
}

// codingNamed returns nil for codings that have shift states or do not extend ASCII.
func codingNamed(key string) encoding.Encoding {
	for _, c := range [...]struct {
		keys   string
		coding encoding.Encoding
	}{
		{"latin1 latin l1 iso88591 iso8859 cp8859 cp819", charmap.ISO8859_1},
		{"iso88592 latin2 l2", charmap.ISO8859_2},
		{"iso88593 latin3 l3", charmap.ISO8859_3},
		{"iso88594 latin4 l4", charmap.ISO8859_4},
		{"iso88595 cyrillic", charmap.ISO8859_5},
		{"iso88596 arabic", charmap.ISO8859_6},
		{"iso88597 greek", charmap.ISO8859_7},
		{"iso88598 hebrew", charmap.ISO8859_8},
		{"iso88599 latin5 l5", charmap.ISO8859_9},
		{"iso885910 latin6 l6", charmap.ISO8859_10},
		{"iso885913 latin7 l7", charmap.ISO8859_13},
		{"iso885914 latin8 l8", charmap.ISO8859_14},
		{"iso885915 latin9 l9", charmap.ISO8859_15},
		{"iso885916 latin10 l10", charmap.ISO8859_16},
		{"cp437", charmap.CodePage437},
		{"cp850", charmap.CodePage850},
		{"cp852", charmap.CodePage852},
		{"cp855", charmap.CodePage855},
		{"cp858", charmap.CodePage858},
		{"cp860", charmap.CodePage860},
		{"cp862", charmap.CodePage862},
		{"cp863", charmap.CodePage863},
		{"cp865", charmap.CodePage865},
		{"cp866", charmap.CodePage866},
		{"cp874 tis620 iso885911", charmap.Windows874},
		{"cp1250", charmap.Windows1250},
		{"cp1251", charmap.Windows1251},
		{"cp1252", charmap.Windows1252},
		{"cp1253", charmap.Windows1253},
		{"cp1254", charmap.Windows1254},
		{"cp1255", charmap.Windows1255},
		{"cp1256", charmap.Windows1256},
		{"cp1257", charmap.Windows1257},
		{"cp1258", charmap.Windows1258},
		{"koi8r", charmap.KOI8R},
		{"koi8u", charmap.KOI8U},
		{"macroman macintosh", charmap.Macintosh},
		{"maccyrillic", charmap.MacintoshCyrillic},
		{"shiftjis sjis cp932 mskanji", japanese.ShiftJIS},
		{"eucjp ujis", japanese.EUCJP},
		{"euckr cp949 uhc", korean.EUCKR},
		{"gbk gb2312 euccn cp936", simplifiedchinese.GBK},
		{"gb18030", simplifiedchinese.GB18030},
		{"big5 cp950", traditionalchinese.Big5},
	} {
		if slices.Contains(strings.Fields(c.keys), key) {
			return c.coding
		}
	}
	return nil
}

// maskCharacters gives f.buf the shape of UTF-8. It returns the offset of the
// first character that f.coding does not have, or -1.
func (f *File) maskCharacters() int {
	decoder := f.coding.NewDecoder()
	var out [16]byte
	for i := 0; i < len(f.Src); i++ {
		if f.Src[i] < utf8.RuneSelf {
			continue
		}
		// The decoder consumes nothing until it is offered a whole character.
		var written, size int
		for end := i + 1; size == 0 && end <= len(f.Src); end++ {
			written, size, _ = decoder.Transform(out[:], f.Src[i:end], false)
		}
		if size == 0 || bytes.ContainsRune(out[:written], utf8.RuneError) {
			return i
		}
		f.buf[i] = 0xc0
		for ; size > 1; size-- {
			i++
			f.buf[i] = 0x80
		}
	}
	return -1
}

// Decode converts whole characters of the source to UTF-8. The result is a copy.
func (f *File) Decode(b []byte) string {
	if f.coding != nil {
		if text, err := f.coding.NewDecoder().Bytes(b); err == nil {
			return string(text)
		}
	}
	if utf8.Valid(b) {
		return string(b)
	}
	return strings.ToValidUTF8(string(b), "\ufffd")
}
