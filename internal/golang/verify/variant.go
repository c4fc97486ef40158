package verify

import (
	"bytes"
	"go/build"
	"go/build/constraint"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// maxTags bounds the custom tags of one file whose combinations are tried.
const maxTags = 6

// Variant is a way to build. The zero value is the user's own.
type Variant struct {
	goos, goarch string
	tags         string
	// Alone is a file to build by itself, as is the custom for those tagged "ignore".
	Alone string
}

// Env returns the variables that select the platform.
func (v Variant) Env() []string {
	if v.goos == "" {
		return nil
	}
	return []string{"GOOS=" + v.goos, "GOARCH=" + v.goarch}
}

// Flags returns the flags of the go command that set the tags.
func (v Variant) Flags() []string {
	if v.tags == "" {
		return nil
	}
	return []string{"-tags=" + v.tags}
}

// Foreign reports whether the build is for another platform than the user's.
func (v Variant) Foreign() bool {
	return v.goos != "" && (v.goos != build.Default.GOOS || v.goarch != build.Default.GOARCH)
}

func (v Variant) String() string {
	return strings.Join(append(v.Env(), v.Flags()...), " ")
}

// platforms returns the user's platform, then one for each other system and architecture.
func platforms() []string {
	return strings.Fields(build.Default.GOOS + "/" + build.Default.GOARCH + `
		linux/amd64 linux/arm64 darwin/arm64 darwin/amd64 windows/amd64 windows/arm64 windows/386
		freebsd/amd64 openbsd/amd64 netbsd/amd64 dragonfly/amd64 solaris/amd64 illumos/amd64 aix/ppc64
		plan9/amd64 android/arm64 ios/arm64 js/wasm wasip1/wasm linux/386 linux/arm linux/loong64 linux/mips
		linux/mipsle linux/mips64 linux/mips64le linux/ppc64 linux/ppc64le linux/riscv64 linux/s390x`)
}

// VariantFor returns a build that selects a file, with as few tags as it finds.
func VariantFor(path string, src []byte) (Variant, bool) {
	ctxt := build.Default
	ctxt.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(src)), nil }
	custom := customTags(src)
	for subset := range 1 << min(len(custom), maxTags) {
		ctxt.BuildTags = nil
		for i, tag := range custom {
			if subset&(1<<i) != 0 {
				ctxt.BuildTags = append(ctxt.BuildTags, tag)
			}
		}
		for i, platform := range platforms() {
			ctxt.GOOS, ctxt.GOARCH, _ = strings.Cut(platform, "/")
			ctxt.CgoEnabled = build.Default.CgoEnabled && i == 0
			if match, _ := ctxt.MatchFile(filepath.Split(path)); !match {
				continue
			}
			v := Variant{goos: ctxt.GOOS, goarch: ctxt.GOARCH}
			// The standard library has ignored files too, which that tag would let in.
			if at := slices.Index(ctxt.BuildTags, "ignore"); at >= 0 {
				v.Alone, ctxt.BuildTags = path, slices.Delete(ctxt.BuildTags, at, at+1)
			}
			v.tags = strings.Join(ctxt.BuildTags, ",")
			return v, true
		}
	}
	return Variant{}, false
}

// customTags returns the tags in a file's constraints that a user may set.
func customTags(src []byte) []string {
	reserved := strings.Fields("cgo unix gc gccgo hurd nacl zos " + strings.ReplaceAll(strings.Join(platforms(), " "), "/", " "))
	var tags []string
	for line := range strings.Lines(string(src)) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		if expr, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			// Eval visits every tag, whatever the answers.
			expr.Eval(func(tag string) bool {
				if !slices.Contains(reserved, tag) && !slices.Contains(tags, tag) && !strings.Contains(tag, ".") {
					tags = append(tags, tag)
				}
				return false
			})
		}
	}
	return tags
}
