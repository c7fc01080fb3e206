#!/bin/sh
# abi.sh check HEADER    fails unless the header only adds to the baseline beside this script
# abi.sh record HEADER   makes the header the baseline
#
# Rust's debug information describes Rust's types. So abidiff is given a library of empty C
# functions made from the header, which other tests tie to the source and to the exports.
set -eu
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd)
baseline=$here/baseline.abi
constants=$here/constants.txt

[ $# = 2 ] || { echo "usage: $0 check|record HEADER" >&2 && exit 2; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$2" "$work/streamdex.h"
cd "$work"

# Macros leave no trace in a library, so they are listed apart.
list_constants() {
    ${CC:-cc} -E -dM streamdex.h | sed -n '/ SDX_VERSION/d; s/^#define \(SDX_\)/\1/p' | sort
}

# Cuts each options struct down to its number of fields in the baseline. A suppression in abidiff
# would also hide a field that was moved or changed while another was appended.
drop_appended_options() {
    awk -F "[ ']+" '
        NR == FNR && /<class-decl/ { struct = $4 }
        NR == FNR { fields[struct] += /<data-member/; next }
        /^typedef struct sdx_[a-z_]*_options [{]/ && $3 in fields { is_inside = 1; left = fields[$3] }
        /^}/ { is_inside = 0 }
        is_inside && /^  [a-z].*;$/ && left-- <= 0 { next }
        { print }' "$baseline" streamdex.h
}

# Gives each prototype on the standard input an empty body.
build_stub() {
    awk '/^[a-z].*\(/ && !/^typedef/ { is_open = 1 } is_open && sub(/;$/, " {}") { is_open = 0 } 1' >stub.c
    ${CC:-cc} -w -g -O0 -shared -fPIC -nostdlib -o stub.so stub.c
}

case $1 in
record)
    build_stub <streamdex.h
    abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-architecture --no-elf-needed \
        --type-id-style hash --out-file "$baseline" stub.so
    list_constants >"$constants"
    ;;
check)
    drop_appended_options | build_stub
    # What is harmless to a binary, such as a renamed field, still breaks a program's source.
    abidiff --harmless --no-added-syms --no-architecture --no-default-suppression "$baseline" stub.so
    list_constants | comm -23 "$constants" - | sed 's/^/This constant was changed or removed: /' >lost
    ! grep . lost
    ;;
*) echo "$0: $1 is neither check nor record" >&2 && exit 2 ;;
esac
