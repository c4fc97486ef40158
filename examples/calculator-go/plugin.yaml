name: calculator-go
version: 1.0.0
description: Exact arithmetic for the model, written in Go
provides_tools: [calculate]
provides_hooks: [post_tool_call]
