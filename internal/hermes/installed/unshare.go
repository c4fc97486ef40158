package installed

import (
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// Unshare gives each file that is about to be rewritten in site-packages a private
// copy, with the same bytes, in place of a hard link. Installers such as uv link
// them to a cache that other environments share, and the writer refuses such files.
//
// A file that cannot be copied stays linked, so the writer then names it.
func (p *Plugin) Unshare() {
	if p.Package == nil || p.Package.Files == nil {
		return
	}
	for _, rw := range p.Rewrites {
		_ = disk.Unshare(rw.Path, rw.Before)
	}
}
