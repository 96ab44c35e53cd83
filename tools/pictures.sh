#!/usr/bin/env bash
# Takes the pictures of docs/images/ from the real window, on a display of its own. Run by ./dev pictures.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; rm -rf "$scratch"' EXIT
export XDG_CONFIG_HOME=$scratch/config XDG_DATA_HOME=$scratch/data XDG_RUNTIME_DIR=$scratch QT_QPA_PLATFORM=xcb

Xvfb -displayfd 3 -screen 0 1600x960x24 -nolisten tcp 3>"$scratch/display" &
started+=($!)
until [[ -s $scratch/display ]]; do sleep 0.1; done
DISPLAY=:$(<"$scratch/display")
export DISPLAY

# demo PICTURE EXAMPLE SECONDS
demo() {
    build/millrace demo "$2" --device cpu --theme dark --size 1600x960 --seconds "$3" \
        --screenshot "docs/images/$1.png" >/dev/null
}

# lesson PICTURE TITLE SECONDS [X Y]: opens it by name, and clicks there once it has run for that long.
lesson() {
    local window
    build/millrace demo --device cpu --rate 1000 --theme dark --size 1600x960 &
    started+=($!)
    window=$(xdotool search --sync --onlyvisible --name Millrace | head -n 1)
    xdotool windowmove "$window" 0 0 windowfocus --sync "$window" sleep 1 key ctrl+shift+p sleep 0.5 type "$2"
    xdotool key Return sleep "$3"
    [[ $# -lt 5 ]] || xdotool mousemove "$4" "$5" click 1 mousemove 0 0 sleep 5
    import -window "$window" "docs/images/$1.png"
    kill "${started[-1]}"
    wait "${started[-1]}" || true
}

demo window sensors 45
demo traffic traffic 25
lesson lesson "A broker fails" 12 1480 337
