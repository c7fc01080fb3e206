# Installs into scratch folders outside the checkout, and builds programs from what is there.
. "$ROOT/c_tests/check.sh"
tests=$ROOT/packaging/tests
scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1
prefix="$scratch/R&D prefix"
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
unset LD_LIBRARY_PATH MAKEFLAGS DESTDIR LIBDIR INCLUDEDIR LISPDIR

project() { make -C "$ROOT" "$@"; }
finds_nothing() { ! find "$@" | grep .; }
needs_no_shared_object() { ! readelf -d "$1" | grep libstreamdex; }

links_lead_to_the_versioned_object() {
    [ "$(readlink "$prefix/lib/libstreamdex.so")" = libstreamdex.so.1 ] &&
        [ "$(readlink "$prefix/lib/libstreamdex.so.1")" = "libstreamdex.so.1.${version#*.}" ]
}

# Stands in for an installed release with the earlier soname, and a program that needs it.
install_earlier_soname() {
    mkdir -p "$1" && echo 'int earlier(void) { return 0; }' |
        $CC -shared -fPIC -x c - -Wl,-soname,libstreamdex.so.0 -o "$1/libstreamdex.so.0.1.0" &&
        ln -s libstreamdex.so.0.1.0 "$1/libstreamdex.so.0" &&
        ln -s libstreamdex.so.0 "$1/libstreamdex.so" &&
        echo 'int earlier(void); int main(void) { return earlier(); }' |
        $CC -x c - -o earlier -L"$1" -lstreamdex -Wl,-rpath,"$1"
}

# shared_by_pkg_config LIBDIR [OPTION]. pkg-config escapes its output for the shell, hence the eval.
shared_by_pkg_config() {
    flags=$(PKG_CONFIG_PATH="$1/pkgconfig" pkg-config ${2-} --cflags --libs streamdex) &&
        eval "$CC \"\$tests/consumer.c\" -o shared $flags" &&
        prints libstreamdex.so.1 readelf -d shared &&
        prints "version $version" env LD_LIBRARY_PATH="$1" ./shared
}

static_by_pkg_config() {
    eval "$CC -static \"\$tests/consumer.c\" -o static \
          $(pkg-config --static --cflags --libs streamdex)" &&
        needs_no_shared_object static && prints "version $version" ./static
}

by_dlopen() {
    $CC -I"$prefix/include" "$ROOT/c_tests/unload.c" -o unload -ldl &&
        LD_LIBRARY_PATH="$prefix/lib" ./unload libstreamdex.so.1
}

# by_cmake LIBDIR SEARCHED_FOLDER
by_cmake() {
    rm -rf build && cmake -S "$tests" -B build -DCMAKE_PREFIX_PATH="$2" && cmake --build build &&
        prints "sum 25" build/shared && prints "$1/libstreamdex.so.1" ldd build/shared &&
        prints "version $version" build/static && needs_no_shared_object build/static
}

# host LIBRARY TAG [VARIABLE=VALUE] loads ttree.so by its bare name, from a program whose RPATH or
# RUNPATH has the plug-in's folder.
host() {
    [ "$2" = RUNPATH ] && tags=enable || tags=disable
    $CC -I"$prefix/include" "$tests/plugin_host.c" -o host "$prefix/lib/$1" -lpthread -ldl -lm \
        -Wl,--$tags-new-dtags,-rpath,"$prefix/lib:$scratch/plugins" && env ${3-} ./host ttree.so
}

lisp_record_leads_to() {
    (cd "$1/share/common-lisp/source/streamdex" && [ "$(cat library-path)" -ef "$2" ])
}

only_the_prefix_is_absolute() { ! grep -rIhF "$scratch" "$1" | grep -v '^prefix='; }

# check_tree NAME PREFIX LIB: every way to find the tree that is at PREFIX, with LIB under it.
check_tree() {
    check "$1: no other absolute path" only_the_prefix_is_absolute "$2"
    check "$1: pkg-config --define-prefix" shared_by_pkg_config "$2/$3" --define-prefix
    check "$1: find_package" by_cmake "$(cd "$2/$3" && pwd -P)" "$2/$3/cmake"
    check "$1: Lisp's record" lisp_record_leads_to "$2" "$2/$3/libstreamdex.so.1"
}

umask 077
check "install" project install PREFIX="$prefix"
check "install again, with no cargo" project install PREFIX="$prefix" CARGO=absent-cargo
check "everybody can read it" finds_nothing "$prefix" ! -perm -o+r
version=$(pkg-config --modversion streamdex)
check "the links" links_lead_to_the_versioned_object
check "pkg-config, shared" shared_by_pkg_config "$prefix/lib"
mkdir -p links/pkgconfig && ln -s "$prefix/lib/pkgconfig/streamdex.pc" links/pkgconfig
check "pkg-config, by a link to its file" prints "$(pkg-config --cflags --libs streamdex)" \
    env PKG_CONFIG_PATH=links/pkgconfig pkg-config --cflags --libs streamdex
check "pkg-config, static" static_by_pkg_config
check "dlopen and dlclose" by_dlopen
check "find_package" by_cmake "$prefix/lib" "$prefix"
check "the SQLite extension, by its bare name" prints streamdex_rules env LD_LIBRARY_PATH="$prefix/lib" \
    sqlite3 :memory: '.load streamdex_sqlite' 'PRAGMA module_list'

mkdir plugins
$CC -I"$prefix/include" -shared -fPIC "$ROOT/bindings/c/plugins/ttree.c" -o plugins/ttree.so
check "a plug-in by RPATH" prints "loaded ttree" host libstreamdex.so RPATH
check "no plug-in by RUNPATH" refuses "cannot be loaded" host libstreamdex.so RUNPATH
check "a plug-in by RUNPATH, linked statically" prints "loaded ttree" host libstreamdex.a RUNPATH
check "a plug-in by LD_LIBRARY_PATH" \
    prints "loaded ttree" host libstreamdex.so RUNPATH LD_LIBRARY_PATH=plugins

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
check_tree "staged" "$scratch/stage$final" lib
check "uninstall from DESTDIR" project uninstall PREFIX="$final" DESTDIR="$scratch/stage"
check "DESTDIR is left with no file" finds_nothing stage ! -type d

for lib in lib64 lib/x86_64-linux-gnu; do
    check "install in $lib" project install PREFIX="$final" LIBDIR="$final/$lib" \
        INCLUDEDIR="$final/include/R&D 1"
    check "pkg-config in $lib" shared_by_pkg_config "$final/$lib"
    rm -rf "moved tree" && mv "$final" "moved tree"
    check_tree "moved with $lib" "$scratch/moved tree" "$lib"
done

mkdir -p "$final" disk/libraries && ln -s "$scratch/disk/libraries" "$final/lib"
check "install through a link" project install PREFIX="$final"
check_tree "LIBDIR is a link" "$final" lib

check "install apart" project install DESTDIR="$scratch/apart" PREFIX=/usr LIBDIR=/lib
check "folders that share only the root" grep -x includedir=/usr/include apart/lib/pkgconfig/streamdex.pc

check "an earlier soname" install_earlier_soname "$scratch/both/lib"
check "install beside it" project install PREFIX="$scratch/both"
check "ldconfig" env PATH="$PATH:/sbin" ldconfig -n both/lib
check "its programs still run" ./earlier
check "new programs get the new soname" shared_by_pkg_config "$scratch/both/lib"
check "uninstall beside it" project uninstall PREFIX="$scratch/both"
check "its programs run after that too" ./earlier

check "a relative PREFIX" refuses "must be absolute" project install PREFIX=here DESTDIR="$scratch/"
exit "$check_failed"
