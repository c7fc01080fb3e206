# The sample that `make run-service` runs.
. "$ROOT/c_tests/check.sh"

run() { $RUNNER ./service service_state; }

# The outputs of the first two runs are those that the sample's section in the docs shows.
runs_as_documented() {
    { run && echo && run; } >printed.txt &&
        sed -n '/^## The service sample/,/^## /{/^```output/,/^```/{/^```/!p;};}' "$ROOT/docs/c.md" |
        diff - printed.txt
}

keeps_a_damaged() {
    cp -R service_state service_whole && echo >>"service_state/$1" &&
        cp -R service_state service_damaged && refuses "damaged: more bytes follow its end: $1" run &&
        diff -r service_state service_damaged
    outcome=$?
    rm -rf service_state service_damaged && mv service_whole service_state && return $outcome
}

rm -rf service_state service_whole service_damaged && mkdir service_state
check "it starts afresh, and then resumes" runs_as_documented
check "damaged rules are an error, and stay" keeps_a_damaged rules.sdx
check "damaged alerts are an error, and stay" keeps_a_damaged alerts.sdx
check "a full disk" refuses 'cannot write the output' eval 'run >/dev/full'
check "a missing folder" refuses 'no_such_folder: ' $RUNNER ./service no_such_folder
exit "$check_failed"
