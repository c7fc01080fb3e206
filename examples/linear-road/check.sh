#!/bin/sh
# check.sh PROGRAM DATA [OPTION...]: runs linear-road on each set in DATA with every expiry, kind of
# statistics and 1 to 3 workers, and compares its answers with the set's expected/ files.
set -eu
program=$1 data=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# compare TYPE FILE FIELDS: the rows of one type, as those fields, against an expected file.
compare() {
    awk -F, -v OFS=, "\$1 == $1 { print $3 }" "$scratch/answers" | sort >"$scratch/actual"
    sort "$set/expected/$2" | cmp -s - "$scratch/actual" || {
        echo "FAILED: $2 of $set differs with $options"
        exit 1
    }
}

runs=0
for set in "$data"/*; do
    for expiry in bulk incremental background; do
        for stats in range grouped; do
            for workers in 1 2 3; do
                options="--expiry $expiry --stats $stats --workers $workers"
                "$program" run "$set/input.dat" --history "$set/history.dat" $options "$@" \
                    >"$scratch/answers" 2>"$scratch/log" || { cat "$scratch/log"; exit 1; }
                compare 0 tolls.csv '$3, $2, $5, $6'
                compare 1 accidents.csv '$2, $4, $5'
                compare 2 balances.csv '$4, $2, $6'
                compare 3 daily.csv '$4, $2, $5'
                runs=$((runs + 1))
            done
        done
    done
done
echo "ok: $runs runs with $* match the expected answers"
