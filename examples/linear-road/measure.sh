#!/bin/sh
# measure.sh PROGRAM JUDY TABLE...: runs `linear-road rate` and prints tables of
# docs/performance/linear-road.md. JUDY is the plug-in. Reports and plots go beside PROGRAM.
set -eu
export LC_ALL=C
program=$1 judy=$2
shift 2
folder=$(dirname "$program")/linear-road-runs
mkdir -p "$folder"

# The last eight minutes: six fill the window, and two more.
PEAK="--from 10320"
# Odd, so that the median is one of them.
RUNS=5

# rate NAME OPTION...
rate() {
    report=$folder/$1.txt plot=$folder/$1.svg
    shift
    "$program" rate "$@" --plot "$plot" >"$report"
}

# figures NAME...: cells from the latest report.
figures() {
    for name; do printf ' %s |' "$(sed -n "s/^$name[^0-9]*  //p" "$report")"; done
}

# search NAME ENGINE EXPIRY OPTION...: a run that compares indexes. All must give the same tolls.
search() {
    name=$1-$2-$3 engine=$2 expiry=$3
    shift 3
    [ "$engine" != judy ] || set -- "$@" --plugin "$judy"
    rate "$name" -L 16 --stats range --engine "$engine" --expiry "$expiry" "$@"
    [ "${tolls:=$(figures 'sum of tolls')}" = "$(figures 'sum of tolls')" ] || {
        echo "$name disagrees about the tolls" >&2
        exit 1
    }
}

# spread FORMAT: the median of the numbers on standard input, then their lowest and highest.
spread() {
    sort -n | awk -v format="$1" '{ value[NR] = $1 }
        END { printf " " format " |", value[(NR + 1) / 2], value[1], value[NR] }'
}

# One worker and two take turns, so that a drift in the machine's speed touches both alike. Each
# pair of runs gives one speed-up.
workers() {
    echo "| Statistics | One worker | Two workers | Speed-up |"
    echo "| --- | ---: | ---: | ---: |"
    for stats in range grouped; do
        pairs=$folder/workers-$stats.times
        for run in $(seq $RUNS); do
            for workers in 1 2; do
                rate "workers-$stats-$workers-$run" -L 32 $PEAK --stats $stats --workers $workers
                figures 'wall time' | tr -d 's|'
            done
            echo
        done >"$pairs"
        printf '| `%s` |' $stats
        awk '{ print $1 }' "$pairs" | spread '%.1f s (%.1f–%.1f)'
        awk '{ print $2 }' "$pairs" | spread '%.1f s (%.1f–%.1f)'
        awk '{ print $1 / $2 }' "$pairs" | spread '%.2fx (%.2f–%.2f)'
        echo
    done
    echo
    echo "Each figure is the median of $RUNS runs, with the lowest and the highest."
}

# peak_rows paced|unpaced "L STATS WORKERS"...
peak_rows() {
    pacing=$1
    shift
    [ $pacing = paced ] && pace=--paced || pace=
    echo "| L | Statistics | Workers | Median response | Worst response | Peak memory | Wall | CPU | Implied L |"
    echo "| ---: | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |"
    for run; do
        set -- $run
        rate "$pacing-$1-$2-$3" -L "$1" --stats "$2" --workers "$3" $PEAK $pace
        printf '| %s | `%s` | %s |' "$@"
        figures 'median response' 'worst response' 'peak memory' 'wall time' 'CPU time' 'implied L, by wall'
        echo
    done
}

indexes() {
    echo '| Implied L | `btree` | `trie` | Judy |'
    echo "| --- | ---: | ---: | ---: |"
    for expiry in bulk incremental; do
        printf '| `%s` |' $expiry
        for engine in btree trie judy; do
            search peak $engine $expiry $PEAK
            figures 'implied L, by CPU'
        done
        echo
    done
}

# whole_rows ENGINE...
whole_rows() {
    echo "| Engine | Expiry | Worst response | Peak memory | Wall | CPU | Implied L |"
    echo "| --- | --- | ---: | ---: | ---: | ---: | ---: |"
    for engine; do
        for expiry in bulk incremental; do
            search whole "$engine" $expiry
            printf '| `%s` | `%s` |' "$engine" $expiry
            figures 'worst response' 'peak memory' 'wall time' 'CPU time' 'implied L, by CPU'
            echo
        done
    done
}

for table; do
    tolls=
    case $table in
        workers | indexes) $table ;;
        unpaced) peak_rows unpaced "64 range 1" "64 grouped 1" "256 grouped 1" ;;
        paced) peak_rows paced "1024 grouped 1" ;;
        whole) whole_rows btree trie ;;
        whole-judy) whole_rows judy ;;
        *) echo "no table is called $table" >&2; exit 2 ;;
    esac
    echo
done
