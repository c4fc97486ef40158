package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

// This file answers the shell's completion script. It runs no plugin, and says nothing of a failure.

// completeFlag sets how the value of a flag is completed.
func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(name, complete) // fails only for a flag that cmd lacks
}

// completeWords offers the words that start as typed. One that could act on the terminal is left out.
func completeWords(words ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
			return !strings.HasPrefix(word, typed) || report.Escape(word) != word
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

func completeFolders(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// orElse leaves it to the shell to offer paths when complete has no word.
func orElse(complete cobra.CompletionFunc, paths cobra.ShellCompDirective) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if words, directive := complete(cmd, args, typed); len(words) > 0 {
			return words, directive
		}
		return nil, paths
	}
}

// FirstOnly completes a command's first argument, and offers nothing for the others.
func FirstOnly(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

func completeHosts(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return orElse(completeWords(string(autoHost), string(noHost)), cobra.ShellCompDirectiveFilterDirs)(cmd, args, typed)
}

// CompleteManifests offers the built-in manifests, or else files.
func CompleteManifests(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, m := range moveset.Defaults() {
		names = append(names, m.Name)
	}
	return orElse(completeWords(names...), cobra.ShellCompDirectiveDefault)(cmd, args, typed)
}

// CompleteProfiles offers the user's profiles.
func CompleteProfiles(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if root, err := home.Root(); err == nil {
		homes, _ := home.Profiles(root)
		for _, h := range homes {
			names = append(names, h.Profile)
		}
	}
	return completeWords(names...)(cmd, args, typed)
}

// CompletePlugins offers the keys of the plugins in the profile that the command's --profile selects.
func CompletePlugins(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var keys []string
	if h, err := home.Select(cmd.Flag("profile").Value.String()); err == nil {
		for _, p := range discover.Find(h, installedCheckout(autoHost)).Plugins {
			keys = append(keys, p.Key)
		}
	}
	slices.Sort(keys)
	return completeWords(slices.Compact(keys)...)(cmd, args, typed)
}
