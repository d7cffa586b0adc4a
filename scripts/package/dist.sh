#!/usr/bin/env bash
# dist.sh VERSION: makes the tarball and the .deb files in $TL_BUILD/dist.
set -euo pipefail
umask 022
version=$1
dist=$(realpath -m "${TL_BUILD:?}/dist")
stage=$dist/stage
rm -rf "$dist"
mkdir -p "$stage"

install_into() {
    TL_ROOT=$1 scripts/package/install.sh "$2" >/dev/null
}

# Every library that the programs load, but for the C library, which must be the system's own.
needed_libraries() {
    ldd "$TL_BUILD"/portable/* | awk '$2 == "=>" && $1 !~ /^(libc|libm|libdl|libpthread|librt)\.so/ { print $3 }' | sort -u
}

# bundle LIBRARY ROOT: with its licence, where the package manager knows it.
bundle() {
    local package
    install -D -m 644 "$1" "$2/lib/tl/${1##*/}"
    package=$(dpkg-query -S "*/${1##*/}" 2>/dev/null | sed -n '1s/:.*//p') || return 0
    install -D -m 644 "/usr/share/doc/$package/copyright" "$2/share/doc/tl/licences/$package" ||
        echo "no licence found for $package" >&2
}

make_tarball() {
    local name library
    name=tl-$version-linux-$(uname -m)
    local root=$stage/$name
    install_into "$root" compat
    mv "$root/bin" "$root/compat"
    install_into "$root" core
    install -m 755 "$TL_BUILD"/portable/* "$root/bin"
    while read -r library; do
        bundle "$library" "$root"
    done < <(needed_libraries)
    tar -C "$stage" --owner=0 --group=0 --sort=name -czf "$dist/$name.tar.gz" "$name"
}

# make_deb NAME DEPENDS DESCRIPTION, from the files under $stage/NAME.
make_deb() {
    local root=$stage/$1 architecture
    architecture=$(dpkg --print-architecture)
    mkdir "$root/DEBIAN"
    cat >"$root/DEBIAN/control" <<END
Package: $1
Version: $version
Architecture: $architecture
Maintainer: tl maintainers
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: $2
Section: devel
Priority: optional
Description: $3
END
    dpkg-deb --root-owner-group -Zgzip --build "$root" "$dist/${1}_${version}_$architecture.deb" >/dev/null
}

make_debs() {
    local program libraries programs=()
    install_into "$stage/tl/usr" core
    install_into "$stage/tl-compat/usr" compat
    for program in "$TL_BUILD"/portable/*; do
        programs+=("$stage/tl/usr/bin/${program##*/}")
    done
    strip "${programs[@]}"
    gzip -9n "$stage"/tl/usr/share/man/*/*
    mkdir "$stage/debian" && : >"$stage/debian/control"
    libraries=$(cd "$stage" && dpkg-shlibdeps -O --warnings=0 "${programs[@]}" 2>/dev/null)
    make_deb tl "${libraries#*=}, mawk | awk" 'GPU profiler trace analysis as small Unix filters'
    make_deb tl-compat "tl (= $version)" "TraceLens's commands, run by tl"
}

make_tarball
if command -v dpkg-shlibdeps >/dev/null; then make_debs; else echo 'No dpkg-dev here, so no .deb' >&2; fi
rm -rf "$stage"
ls "$dist"/*
