# Shared by the scripts in this folder.

has() { command -v "$1" >/dev/null; }

debian_install() {
    local as_root=()
    if [ "$(id -u)" != 0 ]; then as_root=(sudo); fi
    if has apt-get && "${as_root[@]}" apt-get update -qq; then
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
    else
        echo "Could not install $*; what needs it will not run." >&2
    fi
}

# Installs the missing ones of these programs, or fails. Where Debian's package has another name: PROGRAM=PACKAGE.
need() {
    local each missing=()
    for each; do has "${each%=*}" || missing+=("${each#*=}"); done
    if [ ${#missing[@]} -gt 0 ]; then debian_install "${missing[@]}"; fi
    for each; do has "${each%=*}" || { echo "This check needs ${each%=*}." >&2; return 1; }; done
}
