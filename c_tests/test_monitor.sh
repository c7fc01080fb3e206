# The sample that `make run-monitor` runs.
. "$ROOT/c_tests/check.sh"

# monitor RULES READINGS: runs it with a window of 10, on files with this content, as printf's %b.
monitor() {
    printf '%b' "$1" >rules.txt
    printf '%b' "$2" >readings.csv
    $RUNNER ./monitor -d 10 rules.txt readings.csv
}

# alerts_are EXPECTED RULES READINGS: the alerts, each as TIME/HOST/RULE, are exactly these.
alerts_are() {
    monitor "$2" "$3" >printed.txt || return 1
    alerts=$(sed -n 's|^\([-0-9]*\) \(.*\): rule \([0-9]*\) (.*|\1/\2/\3|p' printed.txt | paste -s -d ' ' -)
    [ "$alerts" = "$1" ] || { echo "the alerts are: $alerts" && return 1; }
}

the_example() {
    $RUNNER ./monitor "$ROOT/bindings/c/monitor_rules.txt" <"$ROOT/bindings/c/monitor_readings.csv" \
        >printed.txt && diff - printed.txt <<END
1700000300 db-1: rule 17 (mean > 80 AND count >= 5): count 5, min 70, mean 82.2, max 91
1700000425 web-1: rule 18 (host IN ('web-1', 'web-2') AND max >= 95): count 5, min 29, mean 44.4, max 98
1700000425 web-1: rule 19 (stddev > 25 AND count >= 5): count 5, min 29, mean 44.4, max 98
readings 26, alerts 3, late 1, strays 1
END
}

hot='1 mean > 80\n'
check "the example, from the standard input" the_example
check "one alert while a rule holds" alerts_are '1/a/1' "$hot" '0,a,70\n1,a,99\n2,a,90\n3,a,90\n'
check "another when it holds again" alerts_are '0/a/1 2/a/1' "$hot" '0,a,90\n1,a,60\n2,a,99\n'
check "hosts are apart" alerts_are '0/a/1 2/ab/1' "$hot" '0,a,90\n1,b,10\n2,ab,90\n3,a,90\n'
check "rules are apart, and in order" alerts_are '0/a/2 0/a/9 2/a/2' \
    '9 max > 80\n2 mean > 80\n' '0,a,90\n1,a,60\n2,a,99\n'
check "readings expire" alerts_are '10/a/1' "$hot" '0,a,0\n9,a,90\n10,a,90\n'
check "an alert lapses with its host's readings" alerts_are '0/a/1 12/a/1 500/a/1' \
    "$hot" '0,a,90\n6,b,0\n12,a,90\n500,a,90\n'
check "strays do not repeat an alert" alerts_are '1/a/1' \
    '1 count >= 2\n' '0,a,1\n1,a,1\n2000,a,1\n3000,a,1\n4,a,1\n'
check "a stray's own alert ends" alerts_are '1000/a/1 3/a/1' \
    "$hot" '0,a,70\n1000,a,99\n2,a,80\n3,a,99\n'
check "a stray's own alert hides no real one" alerts_are '1000/a/1 2/a/1' \
    "$hot" '0,a,70\n1000,a,99\n2,a,99\n'
check "a late reading is counted, and not judged" prints 'readings 31, alerts 0, late 1, strays 0' \
    monitor "$hot" "$(seq -f '%g,a,0' 30)\n1,b,99\n"
check "missing values are left out" alerts_are '0/a/2 2/a/1' \
    '1 mean = 90 AND count = 1\n2 min IS NULL\n3 max < 1\n' '0,a,nan\n1,a,\n2,a,90\n'
check "one value has no deviation" alerts_are '1/a/1' '1 stddev < 1\n' '0,a,5\n1,a,5\n'
check "no readings" prints 'readings 0, alerts 0' monitor "$hot" ''

for rule in 'count = 3' 'sum = 30' 'min = 7' 'max = 15' 'mean = 10' 'median = 8' \
    'stddev BETWEEN 4.358 AND 4.359' 'p95 BETWEEN 14.29 AND 14.31' "host = 'a#1' # a comment"; do
    check "the rule $rule" alerts_are '2/a#1/1' "1 count > 2 AND $rule" '0,a#1,15\n1,a#1,7\n2,a#1,8\n'
done

while IFS='|' read -r name readings; do
    check "readings with $name" alerts_are '1/a b/1' "$hot" "$readings"
done <<'END'
a BOM, a header, CRLF and no last newline|\0357\0273\0277time,host,value\r\n0,a b,70\r\n1,a b,99
quotes|"time","host","value"\n"0","a b","70"\n1,"a b",99\n
semicolons and empty cells|0;a b;70;;\n;;;;\n1;a b;99;;\n
tabs and padding|0\t a b \t70\n\n 1\ta b\t9.9e1\n
spaces|0  "a b"  70\n  1 "a b" 99 \n
END
check "a separator in quotes" alerts_are '0/a,b/1' "$hot" '0,"a,b",90\n'
check "rules as Windows saves them" alerts_are '0/a/1 0/a/2' \
    '\0357\0273\0277# rules\r\n\r\n 1\tMEAN > 80;\r\n"2 count IN (1, 2)"' '0,a,90\n'

while IFS='|' read -r line cause; do
    check "the reading $line" refuses "readings.csv:2: $cause" monitor "$hot" "0,a,1\n$line\n"
done <<'END'
1,a|expected a time, a host and a value
1,a,80,5|expected a time, a host and a value, but "5" follows
1,"a,80|expected a time, a host and a value
1;a;80,5|"80,5" is not a number
1,a,#N/A|"#N/A" is not a number
1,,80|the host is empty
1.5,a,80|"1.5" is not a time
2024-01-02 03:04,a,80|"2024-01-02 03:04" is not a time
9223372036854775808,a,80|"9223372036854775808" is not a time
time,host,value|"time" is not a time
END
check "a bad first row is no header" refuses 'readings.csv:1: "a" is not a time' monitor "$hot" 'a,0,90\n'
check "columns in another order" refuses 'readings.csv:1: the columns must be in the order' \
    monitor "$hot" 'load,host,Timestamp\n90,a,0\n'
check "too long a host" refuses 'readings.csv:1: ' monitor "$hot" "0,$(printf '%065536d' 0),1"

while IFS='|' read -r line cause; do
    check "the rule $line" refuses "rules.txt:2: $cause" monitor "$hot$line\n" ''
done <<'END'
mean > 80|"mean" is not an id
2|the id has no rule
1 max > 5|the id 1 is already in use
2 max > 5 AND avg > 5|in "max > 5 AND avg > 5", at offset 12: unknown attribute
END
check "no rules" refuses 'rules.txt: there are no rules' monitor '# none\n' ''
check "a missing file" refuses 'absent.txt: No such file' $RUNNER ./monitor absent.txt
check "a full disk stops it at the first alert" refuses 'cannot write the output' \
    eval 'monitor "$hot" "0,a,90\nnever read" >/dev/full'
check "one input for both" refuses 'cannot both come from' $RUNNER ./monitor - <"$ROOT/bindings/c/monitor_rules.txt"
check "a duration with a unit" refuses 'the duration is "5m"' $RUNNER ./monitor -d 5m rules.txt
check "no arguments" refuses usage $RUNNER ./monitor
exit "$check_failed"
