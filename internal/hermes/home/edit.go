package home

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// Enable puts a plugin's key in plugins.enabled, and takes it and its other names
// out of plugins.disabled. It reports whether config.yaml changed.
func (h Home) Enable(key string, otherNames ...string) (changed bool, err error) {
	return h.relist("disabled", "enabled", append([]string{key}, otherNames...))
}

// Disable is the reverse of [Home.Enable].
func (h Home) Disable(key string, otherNames ...string) (changed bool, err error) {
	return h.relist("enabled", "disabled", append([]string{key}, otherNames...))
}

func (h Home) relist(from, to string, names []string) (bool, error) {
	// The administrator's list takes the place of the user's, so an edit of that would have no effect.
	managed, _ := readManaged() // one that cannot be read pins nothing
	pinned := configOf(managed)
	lists := map[string][]string{"enabled": pinned.Enabled, "disabled": pinned.Disabled}
	holds := func(list string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(lists[list], name) })
	}
	if path := []string{"plugins", to}; pins(managed, path) && !holds(to) {
		return false, pinnedError(path)
	} else if to == "enabled" && holds(from) {
		return false, pinnedError([]string{"plugins", from})
	}
	return h.edit(func(d *document) error {
		if err := d.remove([]string{"plugins", from}, names); err != nil {
			return err
		}
		return d.add([]string{"plugins", to}, names)
	})
}

// SetSetting stores a JSON value under plugins.entries.<pluginKey>.settings.
// Each dot of the name opens a mapping. A text that the plugin got from ${NAME} is stored as that again.
func (h Home) SetSetting(pluginKey, dottedName string, value any) error {
	names := strings.Split(dottedName, ".")
	if slices.Contains(names, "") {
		return fmt.Errorf("%q is not the name of a setting: a part of it is empty", dottedName)
	}
	// The way through JSON keeps a whole number from being written as 1e+06, which Hermes reads as text.
	var plain any
	text, err := json.Marshal(value)
	if err == nil {
		err = yaml.Unmarshal(text, &plain)
	}
	if err != nil {
		return fmt.Errorf("the value of %s cannot be stored: %w", dottedName, err)
	}
	path := append([]string{"plugins", "entries", pluginKey, "settings"}, names...)
	l, _ := h.readLayers() // the edit reports a file that cannot be read
	if pins(l.managed, path) {
		return pinnedError(path)
	}
	_, err = h.edit(func(d *document) error { return d.set(path, l.unexpanded(path[:3], plain)) })
	return err
}

// edit replaces config.yaml atomically, through a link if it is one. A new file is private to the user.
func (h Home) edit(change func(*document) error) (changed bool, err error) {
	defer func() {
		if err != nil {
			changed, err = false, fmt.Errorf("%s was not changed: %w", h.ConfigFile(), err)
		}
	}()
	// The lock keeps two plugins or commands that edit at once from losing a change. Where none can be had, as in a
	// read-only home, the file may already say what is asked; and a write still refuses a file that changed meanwhile.
	lock := flock.New(h.ConfigFile()+".lock", flock.SetPermissions(0o644))
	if os.MkdirAll(h.Dir, 0o700) == nil && lock.Lock() == nil {
		defer lock.Close()
	}
	file := Resolve(h.ConfigFile())
	before, err := walk.Read(file, nil, maxFileSize)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return false, err
	}
	if target, err := os.Readlink(file); err == nil {
		return false, fmt.Errorf("it is a link to %s, which does not exist; make that file, or remove the link", target)
	}
	d, err := parseDocument(string(before))
	if err != nil {
		return false, err
	}
	if err := change(d); err != nil || d.text() == string(before) {
		return false, err
	}
	if isNew {
		return true, disk.WritePrivate(file, []byte(d.text()))
	}
	return true, disk.Replace(file, before, []byte(d.text()))
}
