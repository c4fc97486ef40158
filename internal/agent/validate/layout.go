package validate

import (
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

const maxFileSize = 16 << 20

// layout knows where the values of a YAML manifest stand.
type layout struct {
	file string
	top  *yaml.Node
}

// layoutOf reads a manifest that is known to parse. Should it no longer, every place is the file's start.
func layoutOf(path string) layout {
	data, _ := walk.Read(path, nil, maxFileSize)
	var document yaml.Node
	if yaml.Unmarshal(data, &document) != nil || len(document.Content) == 0 {
		return layout{filepath.Base(path), &document}
	}
	return layout{filepath.Base(path), document.Content[0]}
}

// at returns the place of the last of a path's keys and indexes that can be followed.
func (l layout) at(path ...any) place {
	at, node := place{file: l.file}, l.top
	for _, step := range path {
		if node.Alias != nil {
			node = node.Alias
		}
		var mark, next *yaml.Node
		for i, child := range node.Content {
			if node.Kind == yaml.SequenceNode && step == i {
				mark, next = child, child
			} else if node.Kind == yaml.MappingNode && i%2 == 0 && step == child.Value {
				mark, next = child, node.Content[i+1] // of two equal keys the last counts
			}
		}
		if next == nil {
			break
		}
		at.line, at.column, node = mark.Line, mark.Column, next
	}
	return at
}
