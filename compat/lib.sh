# Functions for the scripts in this folder, which source this file.
# shellcheck shell=bash

# Debian's Python packages belong to the system's interpreter, which need not be the first on PATH.
PYTHON=${PYTHON:-/usr/bin/python3}
export PYTHONDONTWRITEBYTECODE=1

# The modules that suites share.
MYPYPATH=$(cd "$(dirname "${BASH_SOURCE[0]}")/lib" && pwd)
export MYPYPATH PYTHONPATH=$MYPYPATH${PYTHONPATH:+:$PYTHONPATH}

# install_debian PACKAGE...
install_debian() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
    if ! { "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "$@"; } >/dev/null; then
        echo "cannot install the Debian packages $*; install their equivalents and run this again" >&2
        return 1
    fi
}

# need_python MODULE [PACKAGE]: installs the package, by default python3-MODULE, unless $PYTHON has the module.
need_python() {
    "$PYTHON" -c "import $1" 2>/dev/null || install_debian "${2:-python3-$1}"
}

# need_command COMMAND PACKAGE
need_command() {
    command -v "$1" >/dev/null || install_debian "$2"
}

# unpack_debian SUITE FOLDER PACKAGE...: unpacks packages of another Debian release into a folder, and installs nothing.
unpack_debian() {
    local suite=$1 folder=$2 work=$SCRATCH/apt mirror package
    shift 2
    [ ! -d "$folder" ] || return 0
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o Acquire::Languages=none
        -o "APT::Sandbox::User=$(id -un)")
    mkdir -p "$work"/{lists/partial,cache} "${folder%/*}"
    # shellcheck disable=SC2016 # The variable is apt's.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p) || true
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$work/sources.list"
    if ! (cd "$work" && "${apt[@]}" update && "${apt[@]}" download "$@") >/dev/null; then
        echo "cannot download $* of Debian's $suite; unpack their equivalents in $folder and run this again" >&2
        return 1
    fi
    for package in "$work"/*.deb; do
        dpkg-deb --extract "$package" "$folder.part"
    done
    mv "$folder.part" "$folder"
}

# need_conda COMMAND PACKAGE: takes a program that Debian lacks from conda-forge, and puts it on the PATH.
need_conda() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/braid-tools/$2
    if [ ! -x "$prefix/bin/$1" ]; then
        command -v "$1" >/dev/null && return
        if ! micromamba create -q -y -p "$prefix" -c conda-forge "$2" >/dev/null; then
            echo "cannot install $2 from conda-forge; install micromamba or $1 and run this again" >&2
            return 1
        fi
    fi
    PATH=$PATH:$prefix/bin
}

# make_maven_repository FOLDER: one that has nothing of Braid's, and borrows all else from the user's.
make_maven_repository() {
    local folder
    mkdir -p "$1/dev"
    for folder in ~/.m2/repository/{,dev/}*; do
        [[ ! -e $folder || $folder = */repository/dev || $folder = */dev/braidmq ]] ||
            ln -s "$folder" "$1/${folder#*/.m2/repository/}"
    done
}

# failed_tests FOLDER: names those in Maven's reports below a folder, each with its message and its line in the test.
failed_tests() {
    # shellcheck disable=SC2016 # This is awk.
    find "$1" -name node_modules -prune -o -path '*/target/*-reports/*.txt' ! -name '*-output.txt' -exec awk '
        FNR == 1 { left = 0; wanted = 0 }
        /^Tests run:/ { next }
        /<<< (FAILURE|ERROR)!/ { sub(/ -- Time elapsed.*/, ""); print "FAILED " $0; left = 6; wanted = 1; next }
        /^[ \t]+at / { left = 0; if (wanted && /(Test|IT)\.java:/) { print "    " $1 " " $2; wanted = 0 } next }
        left > 0 && NF { print "    " substr($0, 1, 300); left-- }
    ' {} +
}

# Runs the tests of the Maven project in this folder, and ends with their totals.
run_maven_tests() {
    local log=$SCRATCH/maven.log status=0 failed
    local totals='Tests run: ([0-9]+), Failures: ([0-9]+), Errors: ([0-9]+), Skipped: ([0-9]+)$'
    mvn -B --no-transfer-progress verify >"$log" 2>&1 || status=$?
    [ "$status" = 0 ] || printf '%s\n' "$(tail -n 80 "$log")" "$(failed_tests .)"
    [[ $(grep -E "$totals" "$log" | tail -n 1) =~ $totals ]] || return 1
    failed=$((BASH_REMATCH[2] + BASH_REMATCH[3] + BASH_REMATCH[4]))
    echo "$((BASH_REMATCH[1] - failed)) passed, $failed failed"
    return "$status"
}
