# Installing what the checks need. Sourced from the root of the checkout.

debian_packages() {
    local installed as_root=(env DEBIAN_FRONTEND=noninteractive)
    installed=$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed || true)
    [ "$installed" -lt $# ] || return 0
    [ "$(id -u)" -eq 0 ] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -q
    "${as_root[@]}" apt-get install -qy --no-install-recommends "$@"
}

# conda_program FOLDER PROGRAM PACKAGE
conda_program() {
    [ -x ".tools/$1/bin/$2" ] || micromamba create -qy -p "$PWD/.tools/$1" -c conda-forge --override-channels "$3"
}
