package syntax

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// text returns the lexer's copy of the source, or nothing if the file was too large to copy.
func (f *File) text() []byte { return f.buf[:max(0, len(f.buf)-padding)] }

// stride bounds the bytes that a question about a position reads, however long the file or the line.
const stride = 256

// lineOf returns the number of line breaks before offset.
func (f *File) lineOf(offset int) int {
	if len(f.lines) == 0 {
		total := 0
		f.lines = append(f.lines, 0)
		for chunk := range slices.Chunk(f.text(), stride) {
			total += bytes.Count(chunk, []byte{'\n'})
			f.lines = append(f.lines, narrow(total))
		}
	}
	offset = f.clamp(offset)
	return int(f.lines[offset/stride]) + bytes.Count(f.text()[offset-offset%stride:offset], []byte{'\n'})
}

// startOf returns the offset of a line that [File.lineOf] has counted to, or -1 for the one after the last.
func (f *File) startOf(line int) int {
	chunk, _ := slices.BinarySearch(f.lines, narrow(line))
	if chunk == 0 {
		return f.textStart
	} else if chunk == len(f.lines) {
		return -1
	}
	start := (chunk - 1) * stride
	for range line - int(f.lines[chunk-1]) {
		start += bytes.IndexByte(f.buf[start:], '\n') + 1
	}
	return start
}

func (f *File) clamp(offset int) int { return min(max(f.textStart, offset), len(f.text())) }

// Position returns the line and column of an offset, both from 1. Columns count
// characters, and a byte order mark is not one. An offset outside the text stands
// for its nearer end, here and in the other methods on lines.
func (f *File) Position(offset int) (line, column int) {
	line = f.lineOf(offset)
	start, end := f.LineStart(offset), f.clamp(offset)
	if end-start <= stride {
		return line + 1, countCharacters(f.buf[start:end]) + 1
	}
	return line + 1, f.charactersBefore(end) - f.charactersBefore(start) + 1
}

func (f *File) charactersBefore(offset int) int {
	if f.strides == nil {
		f.strides = []int32{0}
		total := 0
		for chunk := range slices.Chunk(f.text(), stride) {
			total += countCharacters(chunk)
			f.strides = append(f.strides, narrow(total))
		}
	}
	return int(f.strides[offset/stride]) + countCharacters(f.buf[offset-offset%stride:offset])
}

func countCharacters(b []byte) (n int) {
	for _, c := range b {
		if utf8.RuneStart(c) {
			n++
		}
	}
	return n
}

// LineStart returns the start of the line that holds offset, after any byte order mark.
func (f *File) LineStart(offset int) int {
	offset = f.clamp(offset)
	near := max(offset-stride, 0)
	if i := bytes.LastIndexByte(f.buf[near:offset], '\n'); i >= 0 {
		return near + i + 1
	}
	return f.startOf(f.lineOf(offset))
}

// LineEnd returns the end of the line that holds offset, before its line break.
func (f *File) LineEnd(offset int) int { return f.lineBreak(offset).Start }

// lineBreak returns the terminator of the line that holds offset, which is empty for the last.
func (f *File) lineBreak(offset int) Span {
	offset = f.clamp(offset)
	end := offset + bytes.IndexByte(f.text()[offset:min(offset+stride, len(f.text()))], '\n') + 1
	if end == offset {
		end = f.startOf(f.lineOf(offset) + 1)
	}
	if end < 0 {
		return Span{len(f.text()), len(f.text())}
	}
	if end >= 2 && f.buf[end-2] == '\r' {
		return Span{end - 2, end}
	}
	return Span{end - 1, end}
}

// LineText returns the line that holds offset, in UTF-8 and without its line break.
func (f *File) LineText(offset int) string {
	return f.Decode(f.Src[f.LineStart(offset):f.LineEnd(offset)])
}

// Newline returns the terminator of the line that holds offset or, if that has
// none, of the first line, or else "\n".
func (f *File) Newline(offset int) string {
	for _, at := range [...]int{offset, 0} {
		if b := f.lineBreak(at); b.End > b.Start {
			return string(f.Src[b.Start:b.End])
		}
	}
	return "\n"
}
