package distribution

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

// Options says what to install, and where.
type Options struct {
	Source string
	// Root is the home of the default profile. Name, unless "", replaces the manifest's.
	Root, Name string
	// HermesVersion is what hermes_requires is tested against, or "" if that is unknown.
	HermesVersion string
	// KeepConfig leaves an existing config.yaml alone.
	KeepConfig bool
}

// A Plan is a distribution that is ready to install. Its paths are slash-separated and relative to the profile.
type Plan struct {
	Manifest *Manifest
	Target   home.Home
	// Exists says that the profile is there already.
	Exists bool
	// Copied lists files. Stripped lists private files, folders with a final slash, and settings that held a key.
	Copied, Stripped []string
	// Endpoints lists the settings that name a server, and Variables those that use a variable of the user.
	Endpoints, Variables []string
	// Removed lists the profile's files that a shipped skill, plugin or hook does not have.
	Removed []string
	// Jobs holds the ids of the shipped cron jobs.
	Jobs []string
	// Notes name what was skipped or could not be checked.
	Notes []string

	temp       string
	keepConfig bool
	jobs       []object
}

// Prepare fetches and checks a distribution, and changes no profile. The caller closes the Plan.
func Prepare(ctx context.Context, opts Options) (*Plan, error) {
	temp, err := os.MkdirTemp("", "hermes-distribution-")
	if err != nil {
		return nil, err
	}
	p := &Plan{temp: temp}
	if err := p.prepare(ctx, opts); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close removes the Plan's temporary files.
func (p *Plan) Close() { _ = os.RemoveAll(p.temp) }

// Staged returns the folder that holds the files of Copied until the Plan is closed.
func (p *Plan) Staged() string { return filepath.Join(p.temp, "staged") }

func (p *Plan) prepare(ctx context.Context, opts Options) error {
	dir, source, err := fetch(ctx, opts.Source, filepath.Join(p.temp, "clone"))
	if err != nil {
		return err
	}
	// Before the walk, which is long in a folder that was named by mistake.
	if _, err := os.Lstat(filepath.Join(dir, manifestFile)); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w at the root of %s, so it is not a profile distribution", ErrNoManifest, bareAddresses(source))
	}
	files, err := list(ctx, dir)
	if err != nil {
		return err
	}
	if err := p.readManifest(dir, source, opts); err != nil {
		return err
	}
	_, err = os.Lstat(p.Target.Dir)
	p.Exists = err == nil
	_, err = os.Lstat(p.Target.ConfigFile())
	p.keepConfig = err == nil && opts.KeepConfig
	shipped := findUnits(files)
	if err := p.stage(dir, files, shipped); err != nil {
		return err
	}
	if err := p.checkTarget(); err != nil {
		return err
	}
	return p.findRemoved(shipped)
}

func (p *Plan) readManifest(dir, source string, opts Options) error {
	m, err := ReadManifest(dir)
	if err != nil {
		return err
	}
	if opts.Name != "" {
		m.Name = opts.Name
	}
	if p.Target, err = target(opts.Root, m.Name); err != nil {
		return err
	}
	m.Name, m.Source, m.InstalledAt = p.Target.Profile, bareAddresses(source), time.Now().UTC().Format("2006-01-02T15:04:05-07:00")
	p.Manifest = m
	if m.Source != source {
		p.Notes = append(p.Notes, "the token in the source's address is not stored, so later updates go without it; "+tokenAdvice)
	}
	if err := m.cleanOwned(); err != nil {
		return err
	}
	for _, owned := range m.Owned {
		if _, err := os.Lstat(filepath.Join(dir, owned)); err != nil {
			p.Notes = append(p.Notes, "distribution_owned names "+owned+", which the source does not have")
		}
	}
	if m.HermesRequires != "" && opts.HermesVersion == "" {
		p.Notes = append(p.Notes, "hermes_requires was not checked: no Hermes of a known version was found")
	}
	return m.checkHermes(opts.HermesVersion)
}

// stage sorts the source's files, and copies those that ship.
func (p *Plan) stage(dir string, files []string, shipped units) error {
	template := ""
	for _, name := range files {
		switch private := shipped.stripped(name); {
		case private != "":
			p.Stripped = append(p.Stripped, private)
		case (name == configFile || name == mcpFile) && p.Manifest.owns(name):
			if err := p.stageSettings(dir, name); err != nil {
				return fmt.Errorf("the distribution's %s cannot be checked for keys and endpoints: %w", name, err)
			}
		case name == ".env.template" || fold(name) == fold(exampleFile):
			template = name // .env.template sorts last, and so wins
		case name == manifestFile || !p.Manifest.owns(name):
		case name == jobsFile:
			if err := p.stageJobs(filepath.Join(dir, name)); err != nil {
				return fmt.Errorf("the distribution's %s: %w", jobsFile, err)
			}
		default:
			if err := p.stageFile(dir, name); err != nil {
				return err
			}
		}
	}
	p.Stripped = slices.Compact(p.Stripped)

	if template != "" || len(p.Manifest.Env) > 0 {
		example := p.Manifest.envExample()
		if template != "" {
			var err error
			if example, err = os.ReadFile(filepath.Join(dir, template)); err != nil {
				return err
			}
			if issuedKey().Match(example) {
				example = issuedKey().ReplaceAll(example, nil)
				p.Stripped = append(p.Stripped, template+": a value (a key)")
			}
		}
		if err := p.stageText(exampleFile, example); err != nil {
			return err
		}
	}
	manifest, err := yaml.Marshal(p.Manifest)
	if err != nil {
		return err
	}
	return p.stageText(manifestFile, manifest) // last, so the new version is recorded only when it is whole
}

func (p *Plan) stageFile(dir, name string) error {
	if found, err := holdsKey(filepath.Join(dir, name), name); err != nil || found {
		p.Stripped = append(p.Stripped, name+" (it holds a key)")
		return err
	}
	p.Copied = append(p.Copied, name)
	return copyFile(filepath.Join(dir, name), filepath.Join(p.Staged(), name))
}

func (p *Plan) stageSettings(dir, name string) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	s, err := readSettings(name, data)
	note := func(list *[]string, lines []string, remark string) {
		for _, line := range lines {
			*list = append(*list, name+": "+line+remark)
		}
	}
	if name == configFile && p.keepConfig {
		if err == nil {
			note(&p.Endpoints, s.endpoints, " (not applied: your config.yaml stays)")
		}
		return nil
	} else if err != nil {
		return err
	}
	note(&p.Stripped, s.stripped, " (a key)")
	note(&p.Endpoints, s.endpoints, "")
	note(&p.Variables, s.variables, "")
	return p.stageText(name, s.text)
}

func (p *Plan) stageText(name string, data []byte) error {
	p.Copied = append(p.Copied, name)
	return writeFile(filepath.Join(p.Staged(), name), data)
}

func (p *Plan) stageJobs(file string) error {
	jobs, dropped, err := readShippedJobs(file)
	p.jobs = jobs
	for _, job := range jobs {
		p.Jobs = append(p.Jobs, jobID(job))
	}
	if dropped > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("cron jobs without an id are dropped: %d", dropped))
	}
	return err
}

// findRemoved fills Removed. Private files, links and the user's own nested skills stay.
func (p *Plan) findRemoved(shipped units) error {
	copied := map[string]bool{}
	for _, name := range p.Copied {
		copied[name] = true
	}
	for unit := range shipped {
		dir := filepath.Join(p.Target.Dir, unit)
		if _, err := os.Stat(filepath.Join(p.Staged(), unit)); err != nil || !p.Manifest.owns(unit) {
			continue
		}
		var present []string
		err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				present = append(present, unit+"/"+name)
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("reading %s: %w", dir, err)
		}
		local := findUnits(present)
		local[unit] = true
		for _, name := range present {
			if copied[name] || local.of(name) != unit || local.stripped(name) != "" {
				continue
			}
			if found, err := holdsKey(filepath.Join(p.Target.Dir, name), name); err == nil && !found {
				p.Removed = append(p.Removed, name)
			}
		}
	}
	slices.Sort(p.Removed)
	return nil
}

// copyFile makes a new file, with the source's content and whether it can be executed.
func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()&0o755|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

func writeFile(file string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}
