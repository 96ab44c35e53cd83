# shellcheck shell=bash
# Installs what ./dev needs. Everything outside Debian's packages goes to the user's cache folder,
# named by the hash of the file that describes it, so that all clones share one copy.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/millrace

say() { printf '\033[1m==> %s\033[0m\n' "$*" >&2; }
die() {
    printf 'dev: %s\n' "$*" >&2
    exit 1
}

hash_of() { sha256sum "$1" | cut -c1-12; }

need_debian() {
    local package missing=() root=()
    if ! command -v dpkg-query >/dev/null; then
        say "Not a Debian system: assuming that the equivalents of these are installed: $*"
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "ask an administrator to run: apt-get install ${missing[*]}"
        root=(sudo)
    fi
    say "Installing ${missing[*]}"
    "${root[@]}" apt-get update -qq >&2
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Prints the path of a conda client, fetching micromamba if there is none.
conda_client() {
    local platform=linux-64
    command -v micromamba && return
    if [[ ! -x $cache/micromamba ]]; then
        need_debian curl ca-certificates
        [[ $(uname -m) != aarch64 ]] || platform=linux-aarch64
        say "Fetching micromamba"
        curl -fsSL -o "$cache/micromamba.part" \
            "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform" ||
            die "could not fetch micromamba; install it and try again"
        chmod +x "$cache/micromamba.part"
        mv "$cache/micromamba.part" "$cache/micromamba"
    fi
    echo "$cache/micromamba"
}

# cached NAME FILE CREATE: prints the folder that `CREATE FOLDER FILE` fills, running it once.
cached() {
    local folder
    folder=$cache/$1-$(hash_of "$2")
    mkdir -p "$cache"
    (
        flock 9
        if [[ ! -e $folder/.complete ]]; then
            say "Installing $2 into $folder"
            rm -rf "$folder"
            "$3" "$folder" "$2" >&2 || die "could not install $2"
            touch "$folder/.complete"
        fi
    ) 9>"$folder.lock" || exit 1
    echo "$folder"
}

create_conda() {
    local client
    client=$(conda_client) || return 1
    # The override lets CUDA's packages install on a machine with no driver.
    CONDA_OVERRIDE_CUDA=$(sed -n 's/.*cuda-version=//p' "$2") "$client" create --yes --prefix "$1" --file "$2"
}

create_venv() {
    need_debian python3 python3-venv
    python3 -m venv "$1" && "$1/bin/pip" install --quiet --disable-pip-version-check -r "$2"
}

copy_jars() {
    command -v mvn >/dev/null || need_debian maven
    mvn --batch-mode --quiet --file "$2" -DoutputDirectory="$1" -DincludeScope=runtime \
        org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies
}

setup_build() {
    need_debian g++ cmake ninja-build ccache mold qt6-base-dev qt6-svg-dev libqt6opengl6-dev qt6-qpa-plugins \
        libgl-dev libqcustomplot-dev libqcustomplot2.1-qt6 qtkeychain-qt6-dev libsecret-1-0 \
        libmimalloc-dev fonts-inter fonts-jetbrains-mono
    MILLRACE_ENV=$(cached env environment.yml create_conda)
    MILLRACE_NVTX=$(cached nvtx tools/nvtx-environment.yml create_conda)
    export MILLRACE_ENV MILLRACE_NVTX
    # Lets clones in different folders share objects, precompiled headers included.
    export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
    export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
}

setup_python() {
    MILLRACE_PYTHON=$(cached python tools/requirements.txt create_venv)/bin/python
    export MILLRACE_PYTHON
}

# The real broker for the tests. Kafka 4 needs Java 17 or later.
setup_kafka() {
    local java
    java=$(java -version 2>&1 | sed -n 's/.* version "\([0-9]*\).*/\1/p') || true
    ((${java:-0} >= 17)) || need_debian default-jre-headless
    MILLRACE_KAFKA=$(cached kafka tools/kafka.pom.xml copy_jars) || return 1
    export MILLRACE_KAFKA
}

setup_flink() {
    MILLRACE_FLINK=$(cached flink tools/flink.pom.xml copy_jars) || return 1
    export MILLRACE_FLINK
}
