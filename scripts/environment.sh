# Sourced by demo and test: enters the checkout, makes .venv and defines `install`.
cd "$(dirname "$0")/.."

is_recent() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

find_python() {
    for candidate in ${PYTHON:-python3 python python3.14 python3.13 python3.12 python3.11}; do
        if is_recent "$candidate"; then
            echo "$candidate"
            return
        fi
    done
    echo "hwr needs Python 3.11 or later. If you have it, give its path: PYTHON=... $0" >&2
    return 1
}

# Runs `pip install ARGUMENTS`, unless that has been done since pyproject.toml last changed.
install() {
    record="$(cksum <pyproject.toml) $PWD $*"
    if ! grep -qxF "$record" .venv/installed 2>/dev/null; then
        echo "Running pip install $*" >&2
        .venv/bin/python -m pip install --quiet --disable-pip-version-check "$@" >&2 || return
        echo "$record" >>.venv/installed
    fi
}

# pip is the last thing that venv writes, so an attempt that broke off is repeated.
if ! is_recent .venv/bin/python || [ ! -e .venv/bin/pip ]; then
    python=$(find_python)
    "$python" -m venv .venv
    rm -f .venv/installed
fi
