name: standup
version: 0.3.0
description: Summarises the kanban board for the daily stand-up.
provides_tools:
  - standup_report
