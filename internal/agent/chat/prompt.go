package chat

import (
	"context"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

const identity = "You are a helpful assistant. Use the tools that you are given where they help."

// Hermes's limits on the prompt sections of all plugins together.
const (
	mostSections     = 32
	mostSectionChars = 8000
)

// systemPrompt is rendered once per session.
func (s *Session) systemPrompt(ctx context.Context) string {
	return paragraphs(append([]string{identity, skillIndex(s.skills), s.memory.Prompt(ctx)}, s.sections(ctx)...))
}

func skillIndex(skills []protocol.Skill) string {
	if len(skills) == 0 {
		return ""
	}
	lines := []string{"Before a task that one of these skills covers, read it with the tool " + host.SkillTool + ":"}
	for _, skill := range skills {
		lines = append(lines, strings.TrimSpace("- "+skill.Name+" "+skill.Description))
	}
	return strings.Join(lines, "\n")
}

// sections renders the plugins' prompt sections, in the order of their ids.
func (s *Session) sections(ctx context.Context) (texts []string) {
	cwd, _ := os.Getwd() // Hermes too gives "" for a folder that is gone
	facts := s.facts().With(host.Payload{"provider": s.model.profile.Name, "profile_name": s.profile, "cwd": cwd})
	chars := 0
	for _, section := range s.registered(func(p *host.Plugin) []protocol.Callback { return p.PromptSections }) {
		var text string
		err := section.plugin.Run(ctx, s.hookTimeout, section.Callback, facts, &text)
		size := utf8.RuneCountInString(text)
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			s.console.Note("%s: its prompt section %s is left out: %v", section.plugin.Key, section.Name, err)
		case len(texts) == mostSections || chars+size > mostSectionChars:
			s.console.Note("%s: its prompt section %s is left out: all plugins share %d sections and %d characters",
				section.plugin.Key, section.Name, mostSections, mostSectionChars)
		case text != "":
			texts, chars = append(texts, text), chars+size
		}
	}
	return texts
}

// paragraphs joins the texts that are not blank.
func paragraphs(texts []string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" }), "\n\n")
}
