package host

import (
	"encoding/json"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// SkillTool is the tool through which the model reads a skill. It has Hermes's name, as plugins mention it.
const SkillTool = "skill_view"

const maxSkillSize = 1 << 20

// OfferSkills returns the plugins' skills, each named "plugin:skill", and if there are any adds
// [SkillTool]. Call it when all other tools are registered: a plugin's tool of that name is kept.
func (h *Host) OfferSkills() (skills []protocol.Skill) {
	for _, p := range h.Plugins() {
		for _, skill := range p.Skills {
			skill.Name = p.Name + ":" + skill.Name
			skills = append(skills, skill)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(skills) > 0 && h.tools[SkillTool] == nil {
		h.tools[SkillTool] = &tool{
			Tool: protocol.Tool{
				Callback:   protocol.Callback{Name: SkillTool, Description: "Read one of the skills that the system prompt lists."},
				Parameters: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}},"required":["name"]}`),
			},
			builtIn: func(args map[string]any) ToolResult { return readSkill(skills, args["name"]) },
		}
	}
	return skills
}

func readSkill(skills []protocol.Skill, name any) ToolResult {
	i := slices.IndexFunc(skills, func(s protocol.Skill) bool { return name == s.Name })
	if i < 0 {
		return toolError("Unknown skill: %v", name)
	}
	text, err := walk.Read(skills[i].Path, nil, maxSkillSize)
	if err != nil {
		return toolError("the skill %s cannot be read: %v", name, err)
	}
	return ToolResult{Text: string(text)}
}
