#!/usr/bin/env bash
# Usage: package.sh BUILD
# Makes two .deb packages and a tarball of a finished build, in BUILD/packages. Run by ./dev package.
set -euo pipefail
umask 022
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$(cd "$1" && pwd)
out=$build/packages
version=$("$build/bin/ringfire-cli" --version | cut -d' ' -f2)
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git -C "$here" log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH
maintainer="${DEBFULLNAME:-$(git -C "$here" config user.name 2>/dev/null || id -un)}"
maintainer+=" <${DEBEMAIL:-$(git -C "$here" config user.email 2>/dev/null || echo "$(id -un)@$(uname -n)")}>"

stage=$(mktemp -d "$build/stage.XXXXXX")
trap 'rm -rf "$stage"' EXIT
cd "$stage"
mkdir debian out

# Copies the copyright files of Debian packages into a folder.
copy_notices() {
    local folder=$1 package
    shift
    for package; do install -D -m 644 "/usr/share/doc/$package/copyright" "$folder/$package"; done
}
compiled_in=(libcli11-dev libutfcpp-dev nlohmann-json3-dev)

make_deb() {
    local package=$1 component=$2
    local tree=debian/$package
    local doc=$tree/usr/share/doc/$package
    DESTDIR=$stage/$tree cmake --install "$build" --prefix /usr --component "$component" --strip >/dev/null
    # Debian keeps one copy of each licence, to which the copyright file points.
    rm -r "$tree/usr/share/doc"
    install -D -m 644 "$here/debian/copyright" "$doc/copyright"
    install -m 644 debian/changelog "$doc"
    [[ $component != tools ]] || copy_notices "$doc/notices" "${compiled_in[@]}"
    gzip -9n "$doc/changelog" "$tree"/usr/share/man/man1/*
    mkdir "$tree/DEBIAN"
    (cd "$tree" && find usr -type f | sort | xargs md5sum >DEBIAN/md5sums)
    dpkg-shlibdeps --warnings=0 "-T$tree.substvars" "$tree"/usr/bin/*
    dpkg-gencontrol "-p$package" "-P$tree" "-T$tree.substvars"
    dpkg-deb --root-owner-group --build "$tree" out >/dev/null
}

# Only small libraries under permissive licences, which a system may lack or have in another version. The C and C++
# runtimes, zstd, libarchive and Qt belong to the system.
# So does libibverbs: NCCL would take a bundled copy, and find no drivers.
bundled='^lib(absl_[a-z0-9_]+|fmt|gloo|hiredis|isal|re2|simdjson|sqlite3|tomlplusplus)\.so'

make_tarball() {
    local tree path package
    tree=ringfire-$version-linux-$(uname -m)
    local doc=$tree/share/doc/ringfire
    cmake --install "$build" --prefix "$stage/$tree" --strip >/dev/null
    copy_notices "$doc/notices" "${compiled_in[@]}"
    ldd "$tree"/bin/* | bundled=$bundled awk '$1 ~ ENVIRON["bundled"] { print $3 }' | sort -u | while read -r path; do
        install -D -m 644 -t "$tree/lib/ringfire" "$path"
        path=$(realpath "$path")
        package=$(dpkg-query --search "*${path#/usr}" | sed -n '1s/:.*//p')
        copy_notices "$doc/notices" "$package"
    done
    patchelf --set-rpath "\$ORIGIN" "$tree"/lib/ringfire/*
    patchelf --set-rpath "\$ORIGIN/../lib/ringfire" "$tree"/bin/*
    tar --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" -czf "out/$tree.tar.gz" "$tree"
}

sed "1a Maintainer: $(printf %s "$maintainer" | sed 's/\\/\\\\/g')" "$here/debian/control" >debian/control
cat >debian/changelog <<TEXT
ringfire ($version) unstable; urgency=medium

  * Ringfire $version.

 -- $maintainer  $(date -R -u -d "@$SOURCE_DATE_EPOCH")
TEXT
make_deb ringfire-tools tools
make_deb ringfire window
make_tarball

rm -rf "$out"
mv out "$out"
printf '%s\n' "$out"/*
