# Compiles and runs each complete C program in the README and docs/. Where the next fenced block
# is marked `output`, the program must print exactly that.
. "$ROOT/c_tests/check.sh"

rm -rf docs && mkdir docs
find "$ROOT/README.md" "$ROOT/docs" -name '*.md' -exec awk '
    FNR == 1 { page = FILENAME; sub(/.*\//, "", page); inside = 0; program = "" }
    !/^```/ { text = text $0 "\n"; next }
    !inside { inside = 1; language = substr($0, 4); text = ""; start = FNR; next }
    {
        inside = 0
        if (language == "output" && program) printf "%s", text >(program ".expected")
        program = language == "c" && text ~ /int main\(/ ? "docs/" page "-" start : ""
        if (program) printf "%s", text >(program ".c")
    }' {} +

runs() {
    $COMPILE -o "$1" "$1.c" $LINK && $RUNNER "$1" >"$1.printed" &&
        { [ ! -e "$1.expected" ] || diff "$1.expected" "$1.printed"; }
}

for source in docs/*.c; do
    check "the program in ${source%.c}" runs "${source%.c}"
done
exit "$check_failed"
