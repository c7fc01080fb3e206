//! The command line: what it reads, what it refuses, and `generate` and `rate`.

mod common;

use std::fs;

use common::{answers, finish, rows, scratch, spawn, stdout};

const HEADER: &str = "Type,Time,VID,Spd,XWay,Lane,Dir,Seg,Pos,QID,Sinit,Send,DOW,TOD,Day\n";
const STREAM: &str = "\
0,0,1,20,0,0,0,9,48000,-1,-1,-1,-1,-1,-1
0,30,1,41,0,1,0,9,50000,-1,-1,-1,-1,-1,-1
0,70,2,25,0,0,0,9,48000,-1,-1,-1,-1,-1,-1
2,70,2,-1,-1,-1,-1,-1,-1,5,-1,-1,-1,-1,-1
";

#[track_caller]
fn check_refused(arguments: &str, input: &str, cause: &str) {
    let output = finish(spawn(arguments, &[]), input);
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && message.contains(cause), "{message}");
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let expected = [[0, 1, 0, -1, 0], [0, 2, 70, 30, 0], [2, 70, 5, 70, 0]];
    for variant in [
        STREAM.to_owned(),
        STREAM.replace('\n', "\r\n"),
        STREAM.replace(',', " ,\t"),
        STREAM.replace('\n', "\n\n \r\n,,,\n"),
        STREAM.replace("-1", "n/a"),
        STREAM.trim_end().to_owned(),
        format!("\u{feff}\n{HEADER}{STREAM}"),
    ] {
        assert_eq!(
            answers(&stdout(finish(spawn("run -", &[]), &variant))),
            expected,
            "{variant:?}"
        );
    }
    assert_eq!(stdout(finish(spawn("run - --workers 2", &[]), "")), "");
}

#[test]
fn rows_off_the_road_are_counted_and_skipped() {
    let stream = STREAM.replace("9,50000", "-1,-20").replace("0,70,2,25,0,0", "0,70,2,25,0,5");
    let output = finish(spawn("run -", &[]), &stream);
    assert!(String::from_utf8_lossy(&output.stderr).contains("skipped 2 rows"));
    assert_eq!(answers(&stdout(output)), [[0, 1, 0, -1, 0], [2, 70, 5, 70, 0]]);
}

#[test]
fn a_bad_row_gets_its_line_and_cause() {
    for (from, to, cause) in [
        ("0,70,2,25", "0,70,2,2.5", "Spd is \"2.5\", not a 64-bit integer"),
        ("0,70,2,25,", "0,70,2,", "expected 15 comma-separated fields, found 14"),
        ("0,70,2", "0,29,2", "time runs backwards, from 30 to 29"),
        ("0,70,2", "1,70,2", "Type is 1, not 0, 2, 3 or 4"),
        ("0,70,2", "0,70,-2", "VID is -2, outside 0..2147483647"),
    ] {
        let stream = STREAM.replace(from, to);
        check_refused("run -", &stream, &format!("standard input, line 3: {cause}"));
        let spaced = format!("{HEADER}{stream}").replace('\n', "\r\n\n");
        check_refused("run - --workers 2", &spaced, &format!("line 7: {cause}"));
    }
    check_refused("run -", &format!("{STREAM}0,71"), "line 5: expected 15");
    check_refused("run -", &HEADER.replace("Lane,Dir", "Dir,Lane"), "line 1: Dir is out of place");
    check_refused(
        "run unread --history -",
        "1,1,0,5\n1,70,0,5",
        "line 2: Day is 70, outside 1..69",
    );
}

#[test]
fn bad_options_get_their_cause() {
    check_refused("run no-such-file", "", "cannot open \"no-such-file\"");
    check_refused("run - --engine heap", "", "the engines are btree");
    check_refused("run - --plugin ./no-such-plugin.so", "", "no-such-plugin.so");
    check_refused("run - --history -", "", "cannot both be standard input");
    check_refused("rate --from 60 --until 60", "", "not before --until");
}

#[test]
fn rate_answers_the_traffic_that_generate_writes() {
    let (history, plot) = (scratch("generated.history", ""), scratch("rate.svg", ""));
    let generate = |seed| {
        stdout(finish(
            spawn(&format!("generate -L 2 --until 250 --seed {seed}"), &[("--history", &history)]),
            "",
        ))
    };
    let (other, again, stream) = (generate(4), generate(3), generate(3));
    assert!(stream == again && stream != other);

    let (tuples, days) = (rows(&stream), rows(&fs::read_to_string(&history).unwrap()));
    let last_vid = tuples.iter().map(|tuple| tuple[2]).max().unwrap();
    let every_day = (1..=last_vid).flat_map(|vid| (1..=69).map(move |day| [vid, day]));
    assert!(days.iter().map(|row| [row[0], row[1]]).eq(every_day));
    assert!(tuples.windows(2).all(|pair| pair[1][0] == 0 || pair[0][1..3] == pair[1][1..3]));

    let answers = answers(&stdout(finish(spawn("run -", &[("--history", &history)]), &stream)));
    assert!(answers.iter().any(|answer| answer[0] == 3 && answer[3] > 0));
    let report = stdout(finish(spawn("rate -L 2 --until 250 --seed 3", &[("--plot", &plot)]), ""));
    let figure =
        |name| report.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
    let count = |kind| Some(answers.iter().filter(|answer| answer[0] == kind).count());
    assert_eq!(figure("tuples"), Some(tuples.len()));
    assert_eq!([figure("toll notifications"), figure("accident alerts")], [count(0), count(1)]);
    assert!(fs::read_to_string(plot).unwrap().contains("<polyline"));
}

#[test]
fn rate_runs_paced_with_more_workers_than_expressways() {
    let report =
        stdout(finish(spawn("rate -L 2 --from 99 --until 101 --paced --workers 3", &[]), ""));
    assert!(report.starts_with("L=2, btree, bulk expiry, grouped stats, workers: 3, paced\n"));
}
