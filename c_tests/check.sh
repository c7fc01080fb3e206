# Sourced by test scripts. They run in a scratch folder, with ROOT (the checkout), CC, CXX, RUNNER,
# and COMPILE and LINK, as in `$COMPILE -o program program.c $LINK`.

check_failed=0

# check NAME COMMAND...: one test, which passes if the command does. Its output is shown if not.
check() {
    check_name=$1
    shift
    if check_output=$("$@" 2>&1); then
        echo "ok $check_name"
    else
        printf '%s\nFAILED %s\n' "$check_output" "$check_name"
        check_failed=1
    fi
}

# prints TEXT COMMAND...: the command succeeds, and TEXT is part of its output.
prints() {
    wanted=$1
    shift
    output=$("$@" 2>&1) && contains "$output" "$wanted" || { echo "$output"; return 1; }
}

# refuses TEXT COMMAND...: the command fails without crashing, and TEXT is part of its output.
refuses() {
    wanted=$1
    shift
    output=$("$@" 2>&1)
    status=$?
    [ "$status" -gt 0 ] && [ "$status" -lt 126 ] && contains "$output" "$wanted" ||
        { printf 'exit status %d: %s\n' "$status" "$output"; return 1; }
}

contains() {
    case $1 in
    *"$2"*) ;;
    *) echo "expected: $2" && return 1 ;;
    esac
}
