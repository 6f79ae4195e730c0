# Functions for the scripts in this folder, which source this file.
# shellcheck shell=bash

# Debian's Python packages belong to the system's interpreter, which need not be the first on PATH.
PYTHON=${PYTHON:-/usr/bin/python3}
export PYTHONDONTWRITEBYTECODE=1

# install_debian PACKAGE...
install_debian() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
    if ! { "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "$@"; } >/dev/null; then
        echo "cannot install the Debian packages $*; install their equivalents and run this again" >&2
        return 1
    fi
}

# need_python MODULE: installs python3-MODULE unless $PYTHON has the module.
need_python() {
    "$PYTHON" -c "import $1" 2>/dev/null || install_debian "python3-$1"
}

# need_command COMMAND PACKAGE
need_command() {
    command -v "$1" >/dev/null || install_debian "$2"
}
