# The sample that `make run PREDICATES=file VALUES=file` runs.
. "$ROOT/c_tests/check.sh"

# alerts PREDICATES VALUES: runs it on files with this content, given as printf's %b.
alerts() {
    printf '%b' "$1" >predicates.txt
    printf '%b' "$2" >values.txt
    $RUNNER ./alerts -p predicates.txt -v values.txt
}

two='17 between 16.5 20\n18 >= 30\n'
check "ids are shown" prints '30 matches 1: 18' alerts "$two" '30\n'
check "matches are added up" prints '4 values: 3 matches' alerts "$two" '16.5\n20\n25\n31\n'
check "statistics leave NaN out" prints '10      2              1            2.5              4' \
    alerts "$two" '1\nnan\n4\n'
check "statistics cover the latest values" \
    prints '1000   1000            501         1000.5           1500' alerts "$two" "$(seq 1500)"
check "files as Windows and people write them" prints '2 values: 2 matches' \
    alerts '\0357\0273\0277# alerts\r\n\r\n 17\tBETWEEN  16.5 20 # band\r\n18 >= 3e1' '+17\r\n\r\n30'
check "empty files" prints '0 values: 0 matches' alerts '' ''
check "the seeded data" prints '1000000 values: 15022704 matches' $RUNNER ./alerts

# Each is given 1 once, 2 twice and 3 four times, so the total says which it matched.
while read -r total predicate; do
    check "$predicate" prints ": $total matches" alerts "1 $predicate" '1\n2\n2\n3\n3\n3\n3\n'
done <<END
1 < 2
3 <= 2
4 > 2
6 >= 2
2 = 2
2 == 2
5 != 2
5 <> 2
7 between 1 3
2 gt_lt 1 3
3 ge_lt 1 3
6 gt_le 1 3
7 < inf
END

while IFS='|' read -r line cause; do
    check "the predicate $line" refuses "predicates.txt:3: $cause" alerts "$two$line\n" 1
done <<END
id op a b|"id" is not an id
-1 < 5|"-1" is not an id
18446744073709551616 < 5|"18446744073709551616" is not an id
17 < 5|the id 17 is already in use
19|the id has no operator
19 => 5|"=>" is not one of the operators
19 < 5 6|< takes one number, not 2
19 between 5|between takes two numbers, not 1
19 between 5 and 6|between takes two numbers, not 3
19 < 16,5|"16,5" is not a number
19 < 1e999|1e999 does not fit a double
19 > 1768907725507217522|1768907725507217522 is not exact
19 < nan|
19 between 6 5|
END

check "a value that is no number" refuses 'values.txt:3: "12kg" is not' alerts "$two" '1\n\n12kg\n'
check "two values on a line" refuses 'values.txt:1: expected one' alerts "$two" '1 234.5\n'
check "UTF-16" refuses 'values.txt:1: a NUL byte' alerts "$two" '1\0000\n\0000'
check "a comment cannot swallow CR lines" prints '2 values: 1 matches' alerts "$two" '#\r1\r#\r30'
check "each kind of line end counts once" refuses 'values.txt:5: "x"' alerts "$two" '1\r\n2\r\r3\nx'
check "a spreadsheet's column" prints '2 values: 2 matches' alerts "$two" '"17",\n,\n30;\n'
check "an empty cell" refuses 'values.txt:2: "" is not' alerts "$two" '1\n""\n'
check "a failed cell is no comment" refuses 'values.txt:2: #N/A is not' alerts "$two" '#INFO\n#N/A\n'
check "1.#INF is not 1" refuses 'values.txt:1: #INF is not' alerts "$two" '1.#INF00\n'
check "a long line" prints '1 values: 1 matches' alerts "$two" "$(printf '%1000s' 30)"
check "a missing file" refuses 'absent.txt: No such file' $RUNNER ./alerts -p absent.txt
check "a folder" refuses '.: Is a directory' $RUNNER ./alerts -v .
check "a full disk" refuses 'cannot write the output' eval 'alerts "$two" 30 >/dev/full'
check "one input for both" refuses 'cannot both come from' $RUNNER ./alerts -p - -v - </dev/null
check "an unknown engine" refuses 'the engines are packed' $RUNNER ./alerts -e heap
check "a stray argument" refuses usage $RUNNER ./alerts predicates.txt
exit "$check_failed"
