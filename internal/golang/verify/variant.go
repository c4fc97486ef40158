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

// variant is a way to build. The zero value is the user's own.
type variant struct {
	goos, goarch string
	tags         string
	// alone is a file to build by itself, as is the custom for those tagged "ignore".
	alone string
}

func (v variant) env() []string {
	if v.goos == "" {
		return nil
	}
	return []string{"GOOS=" + v.goos, "GOARCH=" + v.goarch}
}

func (v variant) String() string {
	words := v.env()
	if v.tags != "" {
		words = append(words, "-tags="+v.tags)
	}
	return strings.Join(words, " ")
}

// platforms returns the user's platform, then one for each other system and architecture.
func platforms() []string {
	return strings.Fields(build.Default.GOOS + "/" + build.Default.GOARCH + `
		linux/amd64 linux/arm64 darwin/arm64 darwin/amd64 windows/amd64 windows/arm64 windows/386
		freebsd/amd64 openbsd/amd64 netbsd/amd64 dragonfly/amd64 solaris/amd64 illumos/amd64 aix/ppc64
		plan9/amd64 android/arm64 ios/arm64 js/wasm wasip1/wasm linux/386 linux/arm linux/loong64 linux/mips
		linux/mipsle linux/mips64 linux/mips64le linux/ppc64 linux/ppc64le linux/riscv64 linux/s390x`)
}

// variantFor returns a build that selects a file, with as few tags as it finds.
func variantFor(path string, src []byte) (variant, bool) {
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
			v := variant{goos: ctxt.GOOS, goarch: ctxt.GOARCH}
			// The standard library has ignored files too, which that tag would let in.
			if at := slices.Index(ctxt.BuildTags, "ignore"); at >= 0 {
				v.alone, ctxt.BuildTags = path, slices.Delete(ctxt.BuildTags, at, at+1)
			}
			v.tags = strings.Join(ctxt.BuildTags, ",")
			return v, true
		}
	}
	return variant{}, false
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
