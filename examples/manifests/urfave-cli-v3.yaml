# hermes-compat upgrade github.com/urfave/cli/v3@v3.14.0 --manifest urfave-cli-v3.yaml
#
# These rows make a program build. Version 3 also parses and prints differently: a command's flags reach its
# subcommands unless they are Local, for example. Run your tests afterwards.
version: 2
name: urfave-cli-v3
language: go
description: "urfave/cli from version 2 to version 3"
credit: "Read from the declarations of v2.27.7 and v3.14.0 (MIT); the notes are model-labelled."
packages: {"github.com/urfave/cli/v2": cli, "github.com/urfave/cli/v3": cli}
moves:
  - {from: "github.com/urfave/cli/v2", to: "github.com/urfave/cli/v3"}

  # One type, Command, does the work of App, Command and Context.
  - {from: "github.com/urfave/cli/v2:App", to: "github.com/urfave/cli/v3:Command"}
  - {from: "github.com/urfave/cli/v2:Context", to: "github.com/urfave/cli/v3:Command"}
  - {from: "github.com/urfave/cli/v2:Command.Subcommands", to: "github.com/urfave/cli/v2:Command.Commands"}
  - {from: "github.com/urfave/cli/v2:App.EnableBashCompletion", to: "github.com/urfave/cli/v2:App.EnableShellCompletion"}
  - {from: "github.com/urfave/cli/v2:App.BashComplete", to: "github.com/urfave/cli/v2:App.ShellComplete"}
  - {from: "github.com/urfave/cli/v2:App.CustomAppHelpTemplate", to: "github.com/urfave/cli/v2:App.CustomRootCommandHelpTemplate"}
  - {from: "github.com/urfave/cli/v2:App.Run", call: "$f({context}.Background(), $1)"}
  - {from: "github.com/urfave/cli/v2:App.RunContext", call: "$0.Run($1, $2)"}
  - {from: "github.com/urfave/cli/v2:Context.App", note: "use the method Root"}
  - {from: "github.com/urfave/cli/v2:Context.Context", note: "use the first parameter of the callback"}
  - {from: "github.com/urfave/cli/v2:Context.Command", note: "the callback is given the command itself"}
  - {from: "github.com/urfave/cli/v2:AppHelpTemplate", to: "github.com/urfave/cli/v3:RootCommandHelpTemplate"}
  - {from: "github.com/urfave/cli/v2:BashCompletionFlag", to: "github.com/urfave/cli/v3:GenerateShellCompletionFlag"}

  # Callbacks, and some functions, take a context first.
  - {from: "github.com/urfave/cli/v2:BashCompleteFunc", to: "github.com/urfave/cli/v3:ShellCompleteFunc", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:ActionFunc", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:AfterFunc", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:CommandNotFoundFunc", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:ExitErrHandlerFunc", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:InvalidFlagAccessFunc", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:OnUsageErrorFunc", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:ShowCommandHelp", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:ShowCommandHelpAndExit", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:BeforeFunc", call: "$f({context}.TODO(), $*)", manual: true, note: "take a context first, and return it along with the error"}

  # A flag has one list of sources for its value. One that had both EnvVars and FilePath needs NewValueSourceChain, by hand.
  - {from: "github.com/urfave/cli/v2:BoolFlag.EnvVars", to: "github.com/urfave/cli/v2:BoolFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:BoolFlag.FilePath", to: "github.com/urfave/cli/v2:BoolFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:BoolFlag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:DurationFlag.EnvVars", to: "github.com/urfave/cli/v2:DurationFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:DurationFlag.FilePath", to: "github.com/urfave/cli/v2:DurationFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:DurationFlag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:Float64Flag.EnvVars", to: "github.com/urfave/cli/v2:Float64Flag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:Float64Flag.FilePath", to: "github.com/urfave/cli/v2:Float64Flag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:Float64Flag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:Float64SliceFlag.EnvVars", to: "github.com/urfave/cli/v2:Float64SliceFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:Float64SliceFlag.FilePath", to: "github.com/urfave/cli/v2:Float64SliceFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:Float64SliceFlag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:GenericFlag.EnvVars", to: "github.com/urfave/cli/v2:GenericFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:GenericFlag.FilePath", to: "github.com/urfave/cli/v2:GenericFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:GenericFlag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:IntFlag.EnvVars", to: "github.com/urfave/cli/v2:IntFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:IntFlag.FilePath", to: "github.com/urfave/cli/v2:IntFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:IntFlag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:Int64Flag.EnvVars", to: "github.com/urfave/cli/v2:Int64Flag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:Int64Flag.FilePath", to: "github.com/urfave/cli/v2:Int64Flag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:Int64Flag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:Int64SliceFlag.EnvVars", to: "github.com/urfave/cli/v2:Int64SliceFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:Int64SliceFlag.FilePath", to: "github.com/urfave/cli/v2:Int64SliceFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:Int64SliceFlag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:IntSliceFlag.EnvVars", to: "github.com/urfave/cli/v2:IntSliceFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:IntSliceFlag.FilePath", to: "github.com/urfave/cli/v2:IntSliceFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:IntSliceFlag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:StringFlag.EnvVars", to: "github.com/urfave/cli/v2:StringFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:StringFlag.FilePath", to: "github.com/urfave/cli/v2:StringFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:StringFlag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:StringSliceFlag.EnvVars", to: "github.com/urfave/cli/v2:StringSliceFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:StringSliceFlag.FilePath", to: "github.com/urfave/cli/v2:StringSliceFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:StringSliceFlag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:TimestampFlag.EnvVars", to: "github.com/urfave/cli/v2:TimestampFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:TimestampFlag.FilePath", to: "github.com/urfave/cli/v2:TimestampFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:TimestampFlag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:UintFlag.EnvVars", to: "github.com/urfave/cli/v2:UintFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:UintFlag.FilePath", to: "github.com/urfave/cli/v2:UintFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:UintFlag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:Uint64Flag.EnvVars", to: "github.com/urfave/cli/v2:Uint64Flag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:Uint64Flag.FilePath", to: "github.com/urfave/cli/v2:Uint64Flag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:Uint64Flag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:Uint64SliceFlag.EnvVars", to: "github.com/urfave/cli/v2:Uint64SliceFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:Uint64SliceFlag.FilePath", to: "github.com/urfave/cli/v2:Uint64SliceFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:Uint64SliceFlag.Action", call: "$f({context}.TODO(), $*)"}
  - {from: "github.com/urfave/cli/v2:UintSliceFlag.EnvVars", to: "github.com/urfave/cli/v2:UintSliceFlag.Sources", value: "{github.com/urfave/cli/v3}.EnvVars($*)"}
  - {from: "github.com/urfave/cli/v2:UintSliceFlag.FilePath", to: "github.com/urfave/cli/v2:UintSliceFlag.Sources", value: '{github.com/urfave/cli/v3}.Files({strings}.Split($1, ",")...)'}
  - {from: "github.com/urfave/cli/v2:UintSliceFlag.Action", call: "$f({context}.TODO(), $*)"}

  # What is left to do by hand.
  - {from: "github.com/urfave/cli/v2:BoolFlag.Count", note: "set Config to a BoolConfig with this Count"}
  - {from: "github.com/urfave/cli/v2:TimestampFlag.Layout", note: "set Config to a TimestampConfig with Layouts"}
  - {from: "github.com/urfave/cli/v2:TimestampFlag.Timezone", note: "set Config to a TimestampConfig with this Timezone"}
  - {from: "github.com/urfave/cli/v2:CommandsByName", note: "sort the commands with slices.SortFunc"}
  - {from: "github.com/urfave/cli/v2:PathFlag", note: "use a StringFlag with TakesFile"}
