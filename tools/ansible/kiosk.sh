#!/bin/bash
# The steps of flash.yml that run on a kiosk. Whatever a step replaces is first copied to PATH.before-$RUN.
#
#   kiosk.sh release FOLDER | config FILE | watch SECONDS | undo | restart
set -euo pipefail
umask 022
: "${RUN:?}" "${COMMAND:?}" "${STATE:?}" "${CONFIG:?}" "${PREFIX:?}" "${RESTART:?}"
software=("$PREFIX")
# What the installer writes besides, where it made this installation.
if [ "$PREFIX" = /opt/glyphwire ]; then
    software+=(/etc/systemd/system/glyphwire{,-gadget}.service /etc/udev/rules.d/70-glyphwire.rules)
fi

keep() {
    rm -rf "$1".before-* "$1.partial"
    cp -a "$1" "$1.partial"
    sync -f "$1.partial"
    mv "$1.partial" "$1.before-$RUN"
}

status() { "$COMMAND" status --state-dir="$STATE" "$@"; }

# Prints a key of the status.
field() { { status --json || true; } | python3 -c 'import json, sys; print(json.load(sys.stdin).get(sys.argv[1]))' "$1"; }

restart() {
    sh -c "$RESTART" >&2
    until [ "$(field state)" != "not running" ]; do
        if ((++tries > 30)); then echo "the service did not start" >&2; exit 1; fi
        sleep 1
    done
}

release() {
    local wheels=("$1"/wheels/glyphwire-*.whl) pip=("$PREFIX/bin/python" -m pip install --quiet --disable-pip-version-check)
    if [ ${#wheels[@]} != 1 ] || [ ! -f "${wheels[0]}" ]; then echo "a release must hold one glyphwire wheel" >&2; exit 1; fi
    local wheel=${wheels[0]} version numpy
    version=$(basename "$wheel" | cut -d- -f2)
    for path in "${software[@]}"; do keep "$path"; done
    # picamera2 is built for the system's numpy and fails on any other.
    numpy=$("$PREFIX/bin/python" -c 'import numpy; print(numpy.__version__)')
    # A release that brings its libraries needs no network.
    if [ "$(find "$1/wheels" -name '*.whl' | wc -l)" -gt 1 ]; then pip+=(--no-index); fi
    "${pip[@]}" --find-links "$1/wheels" "numpy==$numpy" "$wheel"
    if [ ${#software[@]} -gt 1 ]; then
        bash "$1/systemd/install.sh" --wheels "$1/wheels"
    else
        "${pip[@]}" --force-reinstall --no-deps "$wheel"
    fi
    sync -f "$PREFIX"
    restart
    if [ "$(field version)" != "$version" ]; then echo "the service does not run version $version" >&2; exit 1; fi
    echo changed
}

config() {
    if cmp -s "$1" "$CONFIG"; then return; fi
    # Beside the old one, with its owner and mode, since profile files are found relative to it.
    cp -a "$CONFIG" "$CONFIG.new"
    cat "$1" >"$CONFIG.new"
    if ! "$COMMAND" doctor --config "$CONFIG.new" --state-dir="$STATE" --no-devices >&2; then rm "$CONFIG.new"; exit 1; fi
    keep "$CONFIG"
    mv "$CONFIG.new" "$CONFIG"
    sync -f "$CONFIG"
    restart
    echo changed
}

# The kiosk must stay well for so many seconds. After a restart it first has a while to open its devices.
watch() {
    until status >/dev/null || ((++tries > $1)); do sleep 1; done
    local end=$((SECONDS + $1)) report
    while report=$(status); do
        ((SECONDS < end)) || return 0
        sleep 1
    done
    echo "$report" >&2
    exit 1
}

undo() {
    for path in "$CONFIG" "${software[@]}"; do
        if [ -e "$path.before-$RUN" ]; then
            rm -rf "$path.failed"
            mv "$path" "$path.failed"
            mv "$path.before-$RUN" "$path"
            rm -rf "$path.failed"
            sync -f "$path"
            echo "changed $path"
        fi
    done
}

tries=0
"$@"
