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

# What the runtime for engines builds against, and is fuzzed with.
has_decoders() { printf '#include <%s.h>\n' zstd meshoptimizer | gcc -E -xc - >/dev/null 2>&1; }
has_fuzzer() { clang -fsanitize=fuzzer,address -xc - -o /dev/null <<<'int LLVMFuzzerTestOneInput;' >/dev/null 2>&1; }
need_decoders() { has_decoders || debian_install libzstd-dev libmeshoptimizer-dev; }

# Downloads and tool chains that outlive a checkout. It is safe to delete.
cache=${RIGC_CHECK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rigc-checks}

# Copies the checkout without what git ignores, so that no earlier build's files get into a package.
copy_checkout() {
    mkdir "$2"
    git -C "$1" ls-files -z --cached --others --exclude-standard |
        tar -C "$1" --null --ignore-failed-read -cf - -T - | tar -xf - -C "$2"
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

# usage: cached FOLDER COMMAND...   Runs the command that fills the folder, unless it has done so to its end before.
cached() {
    local folder=$1
    shift
    if [ ! -e "$folder/.complete" ]; then
        rm -rf "$folder"
        mkdir -p "$(dirname "$folder")"
        quietly "$@"
        touch "$folder/.complete"
    fi
}

short_hash() { sha256sum | cut -c1-12; }
