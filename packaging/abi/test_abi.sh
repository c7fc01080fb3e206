# The check of the interface passes additions, and nothing else.
. "$ROOT/c_tests/check.sh"

# edited SED_ARGUMENT...: checks a copy of the header with those changes, which must be some.
edited() {
    sed "$@" "$ROOT/include/streamdex.h" >edited.h
    ! cmp -s edited.h "$ROOT/include/streamdex.h" || { echo "nothing was edited" && return 127; }
    sh "$ROOT/packaging/abi/abi.sh" check edited.h
}

# The argument of sed that appends a field to a struct.
appending() { printf '/^} %s;/i\\\n  uint64_t added;' "$1"; }

check "a new function passes" edited '$a\
sdx_status sdx_ordered_new(const sdx_ordered *index);'
check "a new constant passes" edited '$a\
#define SDX_NEW 1'
check "an appended option passes" edited "$(appending sdx_window_options)"
check "a new version passes" edited 's/\(define SDX_VERSION_MINOR\) .*/\1 999/'

check "a removed function fails" refuses sdx_rules_clear edited '/ sdx_rules_clear(/d'
check "a changed parameter fails" refuses sdx_key_to_i64 \
    edited 's/sdx_key_to_i64(uint64_t/sdx_key_to_i64(int64_t/'
check "an added parameter fails" refuses sdx_version edited 's/sdx_version(void)/sdx_version(int n)/'
check "a lost const fails" refuses sdx_rules_length edited 's/\(sdx_rules_length(\)const /\1/'
check "a changed callback fails" refuses sdx_ids_fn edited '/(\*sdx_ids_fn)/s/size_t/uint32_t/'
check "a moved field fails" refuses offset \
    edited -e 's/sdx_number min;/sdx_number max; /' -e 's/sdx_number max;$/sdx_number min;/'
check "a renamed field fails" refuses group_bits edited 's/ group_bits;/ bits;/'
check "a field appended to another struct fails" refuses sdx_stats edited "$(appending sdx_stats)"
check "an inserted option fails" refuses combine edited '/^  sdx_combine combine;/i\
  uint64_t added;'
check "an appended option does not hide a changed one" refuses group_bits \
    edited -e "$(appending sdx_window_options)" -e 's/uint32_t group_bits;/int32_t group_bits;/'
check "a changed constant fails" refuses SDX_LATE edited 's/\(define SDX_LATE\) .*/\1 7/'
check "a removed constant fails" refuses SDX_GT_LE edited '/define SDX_GT_LE /d'
exit "$check_failed"
