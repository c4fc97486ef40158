package shim

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

// formatVersion is that of the first line of a block, which users keep in their source.
const formatVersion = 1

const (
	beginMark = " ---- BEGIN PLUGIN-COMPAT"
	endMark   = " ---- END PLUGIN-COMPAT ----"

	flagNewFile   = "new-file"
	flagNoNewline = "no-final-newline"
)

// Syntax is how a language writes a block.
type Syntax struct {
	// Comment starts a line comment, and Gap is the number of blank lines before a block.
	Comment string
	Gap     int
	// Close ends a comment, in a language where the end of the line does not.
	Close string
	// IsComment, if set, tells a mark on the line src[start:end] from the same text inside a string.
	IsComment func(src []byte, start, end int) bool
}

// Block is one marked block in a file.
type Block struct {
	// Start and End are the offsets of its first line and of the end of its last.
	Start, End int
	// Manifest names the manifest that it serves. It is empty for a block that another tool wrote.
	Manifest string
	// flag is the part of the first line that says what the file lacked, with its separator.
	flag string
}

// Of accepts the blocks that serve a manifest.
func Of(manifest string) func(Block) bool {
	return func(block Block) bool { return block.Manifest == manifest }
}

// Blocks returns the blocks of a file. One that is not closed, or is of a later format, is an error.
func (s Syntax) Blocks(src []byte) (blocks []Block, err error) {
	open, offset, number := false, 0, 0
	for line := range bytes.Lines(src) {
		text := strings.TrimPrefix(strings.TrimRight(string(line), "\r\n"), textfile.Mark)
		number++
		if strings.HasPrefix(text, s.Comment+" ---- ") && s.IsComment != nil && !s.IsComment(src, offset, offset+len(line)) {
			text = ""
		}
		if header, ok := strings.CutPrefix(text, s.Comment+beginMark); ok {
			if open {
				break
			}
			block, err := parseHeader(header)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
			block.Start = offset
			blocks, open = append(blocks, block), true
		}
		if offset += len(line); open && strings.HasPrefix(text, s.Comment+endMark) {
			blocks[len(blocks)-1].End, open = offset, false
		}
	}
	if open {
		return nil, fmt.Errorf("a compatibility block is not closed; put back its last line, %q", s.Comment+endMark+s.Close)
	}
	return blocks, nil
}

// parseHeader reads ` (format 1; manifest "name"; flag) ----`.
func parseHeader(header string) (Block, error) {
	rest, ours := strings.CutPrefix(header, " (format ")
	if !ours {
		return Block{}, nil
	}
	version, rest, _ := strings.Cut(rest, "; manifest ")
	quoted, err := strconv.QuotedPrefix(rest)
	if version != strconv.Itoa(formatVersion) || err != nil {
		return Block{}, fmt.Errorf("this compatibility block is not of format %d; use the hermes-compat that wrote it", formatVersion)
	}
	name, _ := strconv.Unquote(quoted) // QuotedPrefix has accepted it
	block := Block{Manifest: name}
	for _, flag := range []string{flagNewFile, flagNoNewline} {
		if strings.Contains(rest[len(quoted):], "; "+flag) {
			block.flag = "; " + flag
		}
	}
	return block, nil
}

// Append returns src with a block at its end. With src nil, the block is a new file. body has LF line ends.
func (s Syntax) Append(src []byte, manifest, body string) []byte {
	flags, gap := "", strings.Repeat("\n", s.Gap)
	switch {
	case src == nil:
		flags, gap = "; "+flagNewFile, ""
	case len(src) == 0:
		gap = ""
	case src[len(src)-1] != '\n':
		flags, gap = "; "+flagNoNewline, gap+"\n"
	}
	return slices.Concat(src, lineEndsLike(src, gap+s.text(manifest, flags, body)))
}

func (s Syntax) text(manifest, flags, body string) string {
	// The name must neither end a Markdown comment nor pass for Python's declaration of a coding.
	name := strings.NewReplacer(">", `\x3e`, "coding", `\x63oding`).Replace(strconv.QuoteToASCII(manifest))
	return fmt.Sprintf("%s (format %d; manifest %s%s) ----%s\n%s%s\n", s.Comment+beginMark, formatVersion, name, flags, s.Close, body, s.Comment+endMark+s.Close)
}

func lineEndsLike(src []byte, text string) []byte {
	if bytes.Contains(src, []byte("\r\n")) || bytes.HasSuffix(src, []byte("\r")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text)
}

// Strip returns src without the blocks that drop accepts, as it was before they
// were appended. The result is nil if the file was made for them and holds nothing else.
func (s Syntax) Strip(src []byte, drop func(Block) bool) ([]byte, error) {
	for {
		blocks, err := s.Blocks(src)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(blocks, drop)
		if i < 0 {
			return append([]byte{}, src...), nil
		}
		block := blocks[i]
		before, after := src[:block.Start], src[block.End:]
		switch {
		case i+1 < len(blocks) && isBlank(src[block.End:blocks[i+1].Start]):
			// The next block takes over this one's gap, and what it knew about the file.
			header, rest, _ := bytes.Cut(src[blocks[i+1].Start:], []byte("\n"))
			if at := bytes.LastIndex(header, []byte(") ----")); blocks[i+1].Manifest != "" && at >= 0 {
				header = slices.Concat(header[:at], []byte(block.flag), header[at:])
			}
			after = slices.Concat(header, []byte("\n"), rest)
		case isBlank(after) && isBlank(before) && block.flag == "; "+flagNewFile:
			return nil, nil
		case isBlank(after):
			before = s.trimGap(before, block, src)
		}
		src = slices.Concat(before, after)
	}
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// trimGap removes the blank lines before a block, and then the last line end if Append added that.
func (s Syntax) trimGap(text []byte, block Block, src []byte) []byte {
	lineEnd := lineEndsLike(src[block.Start:block.End], "\n")
	for range s.Gap {
		if shorter := bytes.TrimSuffix(text, lineEnd); bytes.HasSuffix(shorter, []byte("\n")) {
			text = shorter
		}
	}
	if block.flag == "; "+flagNoNewline {
		return bytes.TrimSuffix(text, lineEnd)
	}
	return text
}
