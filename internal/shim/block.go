// Package shim holds what the compatibility layers of all languages share: the
// marked blocks that they are written in, and the plan that adds or removes them.
//
// A block is appended to a file, or is the whole of a new one. Its first line
// records all that is needed to take it out again, so removal needs no backup
// and works in any clone.
package shim

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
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
}

// Block is one marked block in a file.
type Block struct {
	// Start and End are the offsets of its first line and of the end of its last.
	Start, End int
	// Manifest names the manifest that it serves. It is empty for a block that another tool wrote.
	Manifest string
	flags    []string
}

// Blocks returns the blocks of a file. One that is not closed, or is of a later format, is an error.
func (s Syntax) Blocks(src []byte) (blocks []Block, err error) {
	open, offset, number := false, 0, 0
	for line := range bytes.Lines(src) {
		text := strings.TrimPrefix(strings.TrimRight(string(line), "\r\n"), "\ufeff")
		number++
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
	return Block{Manifest: name, flags: strings.FieldsFunc(rest[len(quoted):], func(r rune) bool { return strings.ContainsRune("; )", r) })}, nil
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
	// The name must neither end a Markdown comment nor pass for Python's declaration of a coding.
	name := strings.NewReplacer(">", `\x3e`, "coding", `\x63oding`).Replace(strconv.QuoteToASCII(manifest))
	text := fmt.Sprintf("%s%s%s (format %d; manifest %s%s) ----%s\n%s%s\n", gap, s.Comment, beginMark, formatVersion, name, flags, s.Close, body, s.Comment+endMark+s.Close)
	if bytes.Contains(src, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return append(slices.Clone(src), text...)
}

// Strip returns src without the blocks that drop accepts, as it was before they
// were appended. The result is nil if the file was made for them and holds nothing else.
func (s Syntax) Strip(src []byte, drop func(Block) bool) ([]byte, error) {
	blocks, err := s.Blocks(src)
	if err != nil {
		return nil, err
	}
	for i, block := range slices.Backward(blocks) {
		if !drop(block) {
			continue
		}
		before, after := src[:block.Start], src[block.End:]
		last := len(bytes.TrimSpace(after)) == 0
		if !last && i+1 < len(blocks) {
			after = trimBlankLines(after, s.Gap) // the next block takes over this one's gap
		} else if last {
			before = trimGap(before, s.Gap, slices.Contains(block.flags, flagNoNewline))
		}
		if src = slices.Concat(before, after); slices.Contains(block.flags, flagNewFile) && len(bytes.TrimSpace(src)) == 0 {
			return nil, nil
		}
	}
	return append([]byte{}, src...), nil
}

func trimBlankLines(text []byte, most int) []byte {
	for range most {
		text = bytes.TrimPrefix(bytes.TrimPrefix(text, []byte("\r")), []byte("\n"))
	}
	return text
}

// trimGap removes up to gap blank lines from the end of text, and then its last line end if Append added that.
func trimGap(text []byte, gap int, lastLineEnd bool) []byte {
	cut := func(text []byte) []byte {
		return bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("\n")), []byte("\r"))
	}
	for ; gap > 0 && bytes.HasSuffix(cut(text), []byte("\n")); gap-- {
		text = cut(text)
	}
	if lastLineEnd {
		return cut(text)
	}
	return text
}
