# Both hooks run serially: hermes-compat is parallel itself, and one run of "fix" is one "undo".
# A file that is named is always read, so "exclude" leaves out vendored code and Go fixtures.
- id: hermes-compat-check
  name: hermes-compat check
  description: Report references to names that moved or were removed.
  entry: hermes-compat check --allow-empty
  args: [--]
  language: golang
  types_or: [python, pyi, jupyter, go]
  exclude: (^|/)((_?vendor(ed)?|_?third[_-]?party|3rdparty|node_modules|site-packages|\.ipynb_checkpoints)/|testdata/.*\.go$)
  require_serial: true

- id: hermes-compat-fix
  name: hermes-compat fix
  description: Rewrite the references whose new path is certain, and report the rest.
  entry: hermes-compat fix --allow-empty
  args: [--]
  language: golang
  types_or: [python, pyi, jupyter, go]
  exclude: (^|/)((_?vendor(ed)?|_?third[_-]?party|3rdparty|node_modules|site-packages|\.ipynb_checkpoints)/|testdata/.*\.go$)
  require_serial: true
