# Installs into scratch folders outside the checkout, and builds programs from what is there.
. "$ROOT/c_tests/check.sh"
tests=$ROOT/packaging/tests
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1
prefix="$scratch/R&D prefix"
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
unset LD_LIBRARY_PATH MAKEFLAGS DESTDIR LIBDIR INCLUDEDIR LISPDIR

project() { make -C "$ROOT" "$@"; }
finds_nothing() { ! find "$@" | grep .; }
needs_no_shared_object() { ! readelf -d "$1" | grep libstreamdex; }

links_lead_to_the_versioned_object() {
    [ "$(readlink "$prefix/lib/libstreamdex.so")" = libstreamdex.so.0 ] &&
        [ "$(readlink "$prefix/lib/libstreamdex.so.0")" = "libstreamdex.so.$version" ]
}

# pkg-config escapes its output for the shell, hence the eval.
shared_by_pkg_config() {
    eval "$CC \"\$tests/consumer.c\" -o shared $(pkg-config --cflags --libs streamdex)" &&
        prints libstreamdex.so.0 readelf -d shared &&
        prints "version $version" env LD_LIBRARY_PATH="$prefix/lib" ./shared
}

static_by_pkg_config() {
    eval "$CC -static \"\$tests/consumer.c\" -o static \
          $(pkg-config --static --cflags --libs streamdex)" &&
        needs_no_shared_object static && prints "version $version" ./static
}

by_dlopen() {
    $CC -I"$prefix/include" "$ROOT/c_tests/unload.c" -o unload -ldl &&
        LD_LIBRARY_PATH="$prefix/lib" ./unload libstreamdex.so.0
}

# by_cmake PREFIX BUILD_FOLDER
by_cmake() {
    cmake -S "$tests" -B "$2" -DCMAKE_PREFIX_PATH="$1" && cmake --build "$2" &&
        prints "sum 25" "$2/shared" && prints "$1/lib/libstreamdex.so.0" ldd "$2/shared" &&
        prints "version $version" "$2/static" && needs_no_shared_object "$2/static"
}

umask 077
check "install" project install PREFIX="$prefix"
check "install again, with no cargo" project install PREFIX="$prefix" CARGO=absent-cargo
check "everybody can read it" finds_nothing "$prefix" ! -perm -o+r
version=$(pkg-config --modversion streamdex)
check "the links" links_lead_to_the_versioned_object
check "pkg-config, shared" shared_by_pkg_config
check "pkg-config, static" static_by_pkg_config
check "dlopen and dlclose" by_dlopen
check "find_package" by_cmake "$prefix" build

notes=$prefix/share/common-lisp/source/streamdex/notes
touch "$prefix/lib/libother.so" "$notes"
check "uninstall" project uninstall PREFIX="$prefix"
check "uninstall leaves other files" rm "$prefix/lib/libother.so" "$notes"
check "uninstall again" project uninstall PREFIX="$prefix"
check "uninstall leaves nothing of its own" finds_nothing "$prefix" ! -type d -o -name '*streamdex*'

final=$scratch/final
check "DESTDIR" project install PREFIX="$final" DESTDIR="$scratch/stage"
check "DESTDIR holds it all" test ! -e "$final"
check "DESTDIR is recorded nowhere" refuses '' grep -rI "$scratch/stage" stage
check "find_package in a moved tree" by_cmake "$scratch/stage$final" build-staged
check "uninstall from DESTDIR" project uninstall PREFIX="$final" DESTDIR="$scratch/stage"
check "DESTDIR is left with no file" finds_nothing stage ! -type d

check "LIBDIR" project install PREFIX="$final" LIBDIR="$final/lib64"
check "LIBDIR is recorded" prints "-L$final/lib64" pkg-config --libs "$final/lib64/pkgconfig/streamdex.pc"
check "a relative PREFIX" refuses "must be absolute" project install PREFIX=here DESTDIR="$scratch/"
exit "$check_failed"
