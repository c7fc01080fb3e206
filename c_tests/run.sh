#!/bin/sh
# Runs test programs and scripts, shows all but their "ok" lines, and adds up the results.
# One that crashes, or reports no test at all, counts as a failure.
passed=0
failed=0
for test in "$@"; do
    name=$(basename "$test" .sh)
    case $test in
    *.sh) sh "$test" ;;
    *) $RUNNER "$test" ;;
    esac >"$name.log" 2>&1
    status=$?
    good=$(grep -c '^ok ' "$name.log")
    bad=$(grep -c '^FAILED ' "$name.log")
    grep -v '^ok ' "$name.log"
    if [ "$bad" -eq 0 ] && { [ "$status" -ne 0 ] || [ "$good" -eq 0 ]; }; then
        echo "FAILED $name: exit status $status after $good tests"
        bad=1
    fi
    printf '%-28s %4d ok\n' "$name" "$good"
    passed=$((passed + good))
    failed=$((failed + bad))
done
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
