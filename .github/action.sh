#!/usr/bin/env bash
# The body of action.yml: builds hermes-compat from the action's own checkout and
# runs "check" in the workspace. It keeps to bash 3.2, which macOS ships.
set -euo pipefail

finish() {
  echo "exit-code=$1" >>"$GITHUB_OUTPUT"
  exit "$1"
}

# add_lines PREFIX TEXT makes one argument of each line of TEXT that is not blank.
add_lines() {
  local line
  while read -r line; do
    line=${line%$'\r'}
    [[ -z $line ]] || args+=("$1$line")
  done <<<"$2"
}

# An empty input passes no flag, so that the project's settings hold.
args=()
add_lines --manifest= "$INPUT_MANIFESTS"
[[ -z $INPUT_HOST ]] || args+=("--host=$INPUT_HOST")
[[ -z $INPUT_BASELINE ]] || args+=("--baseline=$INPUT_BASELINE")
case $INPUT_STRICT in
  '') ;;
  true | false) args+=("--strict=$INPUT_STRICT") ;;
  *)
    echo '::error::The input "strict" must be "true" or "false".'
    finish 2
    ;;
esac
args+=(--)
add_lines '' "$INPUT_PATHS"

# The job's Go settings are meant for its own code, and may name another system.
bin=$RUNNER_TEMP/hermes-compat-action
GOOS='' GOARCH='' GOFLAGS='' GOWORK=off CGO_ENABLED=0 \
  go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -o "$bin/" ./cmd/hermes-compat || finish 2

code=0
"$bin/hermes-compat" check --format=github "${args[@]}" || code=$?

# A check that could not be done writes no report: an upload would close every alert.
if [[ -n $INPUT_SARIF_FILE ]] && ((code < 2)); then
  "$bin/hermes-compat" check --format=sarif "${args[@]}" >"$bin/report.sarif" || (($? == 1)) || finish 2
  mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")" || finish 2
  cp -- "$bin/report.sarif" "$INPUT_SARIF_FILE" || finish 2
fi
finish "$code"
