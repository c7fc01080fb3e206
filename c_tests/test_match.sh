# The sample that `make run RULES=file EVENTS=file` runs.
. "$ROOT/c_tests/check.sh"

# match RULES EVENTS: runs it on files with this content, given as printf's %b.
match() {
    printf '%b' "$1" >rules.txt
    printf '%b' "$2" >events.jsonl
    $RUNNER ./match rules.txt events.jsonl
}

# printed_are EXPECTED: the matches in printed.txt, each as LINE/RULE, are exactly these.
printed_are() {
    matches=$(sed -n 's|^line \([0-9]*\): rule \([0-9]*\) (.*|\1/\2|p' printed.txt | paste -s -d ' ' -)
    [ "$matches" = "$1" ] || { echo "the matches are: $matches" && return 1; }
}

# matches_are EXPECTED RULES EVENTS
matches_are() {
    match "$2" "$3" >printed.txt && printed_are "$1"
}

the_example() {
    $RUNNER ./match "$ROOT/bindings/c/match_rules.txt" - <"$ROOT/bindings/c/match_events.jsonl" \
        >printed.txt && printed_are '1/1 5/2 5/3 6/4'
}

# The writer holds its end open until the reader has seen a match, or has given up.
matches_before_the_input_ends() {
    printf '%b' "$big" >rules.txt
    rm -f seen && mkfifo seen
    { echo '{"n": 9}' && cat seen >/dev/null; } | $RUNNER ./match rules.txt - |
        { timeout 60 head -n 1 >printed.txt; : >seen; cat >/dev/null; }
    printed_are 1/1
}

# skips_line_2 CAUSE LINE: between two good events, LINE is reported and fails the run.
skips_line_2() {
    match "$big" "{\"n\": 9}\n$2\n{\"n\": 9}\n" >printed.txt 2>errors.txt
    [ $? -eq 1 ] && printed_are '1/1 3/1' && prints "events.jsonl:2: $1" cat errors.txt &&
        prints 'events 2, matches 2, bad lines 1' cat printed.txt
}

schema='schema n INTEGER, s TEXT\n'
big="${schema}1 n > 5\n"
check "the example, from the standard input" the_example
check "a match shows its rule" prints 'line 2: rule 1 (n > 5)' match "$big" '{"n": 5}\n{"n": 6}\n'
check "rules come in order" matches_are '1/2 1/9 1/18446744073709551615' \
    "${schema}9 n > 1\n18446744073709551615 n = 3\n2 n < 5\n" '{"n": 3}'
check "every rule can match at once" prints 'events 1, matches 3000,' \
    match "$schema$(seq -f '%g n > 0' 3000)" '{"n": 1}'
check "a pipe sees a match at once" matches_before_the_input_ends
check "no events" prints 'events 0, matches 0, bad lines 0' match "$big" ''
check "a long rule is cut between characters" prints "$(printf '%092d...)' 0)" \
    match "${schema}1 s <> '$(printf '%092d' 0)€€'" '{"s": ""}'

while IFS='|' read -r name rules; do
    check "rules with $name" matches_are 2/1 "$rules" '{"n": 9, "s": "a"}\n{"n": 9, "s": "#--"}\n'
done <<'END'
a BOM, CRLF and no last newline|\0357\0273\0277schema n INT, s TEXT\r\n\r\n1 s = '#--'
comments|# it's\nschema n INT, s TEXT # two\n  -- 2 n > 0\n1 s = '#--'; -- it's # one\n
a schema of several lines|SCHEMA n INT,\n\n\tSchema:\ts TEXT;\n 1\tn = 9 AND s = '#--'\n
a # in a block comment|schema n INT, s TEXT\n1 n = 9 /* it's #12 */ AND s <> 'a' # one\n
a # in a quoted name|schema "#text" TEXT, s TEXT\n1 "#text" IS NULL AND s <> 'a'\n
END

while IFS='|' read -r name expected events; do
    check "events with $name" matches_are "$expected" "$big" "$events"
done <<'END'
a BOM, CRLF and no last newline|1/1 3/1|\0357\0273\0277{"n": 6}\r\n{"n": 5}\r\n{"n": 7}
CR alone|1/1 2/1|{"n": 6}\r{"n": 7}\r
blank lines and padding|3/1|\0357\0273\0277\n \t\n  {"n": 6} \n\n
Latin-1 in a text|1/1|{"s": "caf\0351", "n": 6}\n
END
check "long lines" matches_are 1/1 "${schema}1 n IN ($(seq -s , 100000)) AND s LIKE '%x'" \
    "{\"s\": \"$(printf '%3000000s' x)\", \"n\": 100000}"

while IFS='|' read -r line cause; do
    check "the event $line" skips_line_2 "$cause" "$line"
done <<'END'
{"n": 9|at offset 7: malformed JSON
{"n": 9},|at offset 8: malformed JSON
[{"n": 9}]|at offset 0: expected a JSON object
{"n": "9"}|`n`: text was given for INTEGER
END
check "a NUL after an event" skips_line_2 'at offset 8: malformed JSON' '{"n": 9}\0000'
check "a NUL before an event" skips_line_2 'at offset 0: expected a JSON object' '\0000{"n": 9}'

while IFS='|' read -r line cause; do
    check "the line $line" refuses "rules.txt:2: $cause" match "$schema$line\n" ''
done <<'END'
n > 5|"n" is not an id; expected a line like "17 status
2|the id has no rule
2 n > 5 AND size > 5|in "n > 5 AND size > 5", at offset 10: unknown attribute
2 s = 'a # b|in "s = 'a", at offset 4: the quote is never closed
schema price MONEY|in the schema, expected a type
schema N REAL|in the schema, `N` is declared twice
schema|in the schema, expected an attribute's name
END
check "an id in use" refuses 'rules.txt:3: the id 1 is already in use' match "${big}1 n < 5" ''
check "a late schema" refuses 'rules.txt:3: the schema must come before' match "${big}schema x INT" ''
check "no schema" refuses 'rules.txt:2: expected a schema' match '# mine\n1 n > 5\n' ''
check "what it says to write then works" matches_are 1/17 \
    "$(match '' '' 2>&1 | sed -n 's/^    //p')" '{"status": 504, "message": "a timeout"}'
check "no rules" refuses 'rules.txt: there are no rules' match "$schema" ''
check "rules in UTF-16" refuses 'rules.txt:1: a NUL byte' match '\0377\0376s\0000c\0000' ''
check "events in UTF-16" refuses 'events.jsonl:1: a NUL byte' match "$big" '\0377\0376{\0000}\0000'
check "a missing file" refuses 'absent.jsonl: No such file' \
    $RUNNER ./match "$ROOT/bindings/c/match_rules.txt" absent.jsonl
check "a full disk" refuses 'cannot write the output' eval 'match "$big" {} >/dev/full'
check "one input for both" refuses 'cannot both come from' $RUNNER ./match - - <"$ROOT/bindings/c/match_rules.txt"
check "no arguments" refuses usage $RUNNER ./match
exit "$check_failed"
