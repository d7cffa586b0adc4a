#!/bin/sh
# need-packages.sh PACKAGE...: installs those of these Debian or Ubuntu packages that are missing.
# A name that ends in ? is optional: it is passed over where the distribution lacks it.
set -euf

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. If what follows fails, install the equivalents of:" >&2
    echo "  $*" | tr -d '?' >&2
    exit 0
fi

missing=
for package; do
    dpkg-query -W -f '${Status}\n' "${package%\?}" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing missing packages:$missing" | tr -d '?' >&2
as_root=
if [ "$(id -u)" != 0 ]; then
    as_root=sudo
    if ! command -v sudo >/dev/null; then
        echo "That needs root, and there is no sudo. Ask for them; going on without." >&2
        exit 0
    fi
fi

$as_root apt-get -qq update || echo "Could not refresh the package lists; using the old ones." >&2
set --
for package in $missing; do
    case $package in
    *\?) apt-cache show "${package%\?}" >/dev/null 2>&1 || continue ;;
    esac
    set -- "$@" "${package%\?}"
done
[ $# = 0 ] || $as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -y -o DPkg::Lock::Timeout=300 --no-install-recommends install "$@" >/dev/null
