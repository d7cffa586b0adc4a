#!/usr/bin/env bash
# The programs that read Python frames, beside gzip -dc on the same trace.
# shellcheck source=scripts/bench/common.bash
source "$(dirname "$0")/common.bash"

trace=$(printf %q "$(scaled 10)")
gzip_seconds=$(median "gzip -dc $trace")

row 'x10' seconds '/ gzip' 'peak MB' target
row 'gzip -dc' "$gzip_seconds"
while IFS='|' read -r command target; do
    taken=$(median "$command $trace" </dev/null)
    row "$command" "$taken" "$(ratio "$taken" "$gzip_seconds")" "$(peak "$command $trace" </dev/null)" "$target"
done <<'END'
tl-advise|3
tl-advise --markdown|3
tl-advise --no-frames|
tl-path|
tl-select --backward|
END
