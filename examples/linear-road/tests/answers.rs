//! The program's answers to an unruly stream, against the benchmark's rules written out plainly.

mod common;

use std::collections::{HashMap, HashSet};

use common::{answers, finish, rows, scratch, spawn, spawn_peers, stdout};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const HISTORY: &str = "7,3,0,55\n8,3,1,17\n9,4,2,98\n";

/// Three crowded segments of three expressways, at both ends of the road. Vehicles report off the
/// beat, jump between expressways, stop, vanish, and go on after an exit. Time has gaps.
fn unruly_stream() -> String {
    let mut random = SmallRng::seed_from_u64(7);
    let mut rows: Vec<[i64; 15]> = Vec::new();
    for vid in 0..900 {
        let (mut xway, dir, first) = (vid % 3, vid / 3 % 2, vid / 3 % 2 * 97);
        let (mut time, mut seg, mut lane) = (random.random_range(0..30), first, 0);
        while time < 700 {
            let parks = vid < 36 && (200..400).contains(&time) && xway != 1;
            if parks {
                (seg, lane) = (first + 1, vid / 12 % 2 * 3);
            } else if random.random_ratio(1, 3) {
                (seg, lane) = (first + random.random_range(0..3), random.random_range(0..5));
                xway = if random.random_ratio(1, 8) { random.random_range(0..3) } else { xway };
            }
            let pos = seg * 5280 + if parks { 0 } else { random.random_range(1..5280) };
            let speed = random.random_range(-1..=79);
            let at = time + if time > 450 { 130 } else { 0 };
            rows.push([0, at, vid, speed, xway, lane, dir, seg, pos, -1, -1, -1, -1, -1, -1]);
            if vid < 10 || random.random_ratio(1, 5) {
                let (kind, qid, day) =
                    (random.random_range(2..=4), rows.len() as i64, random.random_range(0..5));
                rows.push([kind, at, vid, -1, xway, -1, -1, -1, -1, qid, 0, 0, 0, 0, day]);
            }
            time += [30, 30, 30, 30, 30, 30, 31, 12, 45]
                [random.random_range(0..if parks { 6 } else { 9 })];
        }
    }
    rows.sort_by_key(|row| row[1]);
    rows.iter().map(|row| row.map(|field| field.to_string()).join(",") + "\n").collect()
}

type Segment = (i64, i64, i64);
/// A segment, a lane and a position.
type LanePosition = (Segment, i64, i64);

#[derive(Default)]
struct Rules {
    speeds: HashMap<(Segment, i64), HashMap<i64, Vec<i64>>>,
    /// Each vehicle's latest time and place, and the reports in a row from there.
    latest: HashMap<i64, (i64, LanePosition, u32)>,
    stops: Vec<(LanePosition, i64, i64)>,
    accidents: HashSet<(Segment, i64)>,
    quotes: HashMap<i64, i64>,
    balances: HashMap<i64, i64>,
    answers: Vec<Vec<i64>>,
}

impl Rules {
    fn lav(&self, segment: Segment, minute: i64) -> i64 {
        let minutes: Vec<_> =
            (minute - 5..minute).filter_map(|it| self.speeds.get(&(segment, it))).collect();
        let (mut numerator, mut denominator) = (0, 1);
        for cars in &minutes {
            let sixtieths = cars.values().map(|it| 60 * it.iter().sum::<i64>() / it.len() as i64);
            numerator =
                numerator * cars.len() as i128 + i128::from(sixtieths.sum::<i64>()) * denominator;
            denominator *= cars.len() as i128;
        }
        numerator.checked_div_euclid(denominator * 60 * minutes.len() as i128).unwrap_or(-1) as i64
    }

    fn report(&mut self, time: i64, vid: i64, speed: i64, place: LanePosition) {
        let ((segment @ (xway, dir, seg), lane, _), minute) = (place, time / 60);
        self.speeds.entry((segment, minute)).or_default().entry(vid).or_default().push(speed);
        let previous = self.latest.get(&vid).copied().filter(|it| time - it.0 <= 30);
        let run = previous.filter(|it| it.1 == place).map_or(1, |it| it.2 + 1);
        self.latest.insert(vid, (time, place, run));
        if run >= 4 && (1..=3).contains(&lane) {
            if self.stops.iter().any(|it| it.0 == place && it.1 != vid && time - it.2 <= 30) {
                self.accidents.insert((segment, minute));
            }
            self.stops.push((place, vid, time));
        }

        let enters = previous.is_none_or(|it| it.1.0 != segment);
        let quote = if enters || lane == 4 { self.quotes.remove(&vid) } else { None };
        if enters && previous.is_some() {
            *self.balances.entry(vid).or_default() += quote.unwrap_or(0);
        }
        if enters && lane != 4 {
            let mut ahead = (0..5).map(|step| seg + step * (1 - 2 * dir));
            let accident =
                ahead.find(|&it| self.accidents.contains(&((xway, dir, it), minute - 1)));
            let nov = self.speeds.get(&(segment, minute - 1)).map_or(0, HashMap::len) as i64;
            let lav = self.lav(segment, minute);
            let toll =
                if accident.is_none() && lav < 40 && nov > 50 { 2 * (nov - 50).pow(2) } else { 0 };
            self.quotes.insert(vid, toll);
            self.answers.push(vec![0, vid, time, lav, toll]);
            self.answers.extend(accident.map(|seg| vec![1, time, vid, seg]));
        }
    }
}

fn expected(stream: &str) -> Vec<Vec<i64>> {
    let (mut rules, history) = (Rules::default(), rows(HISTORY));
    for row in rows(stream) {
        let [kind, time, vid, speed, xway, lane, dir, seg, pos, qid, .., day] = row[..] else {
            panic!()
        };
        let balance = rules.balances.get(&vid).copied().unwrap_or(0);
        let daily = history.iter().find(|it| it[..3] == [vid, day, xway]).map_or(0, |it| it[3]);
        match kind {
            0 => rules.report(time, vid, speed, ((xway, dir, seg), lane, pos)),
            2 => rules.answers.push(vec![2, time, qid, time, balance]),
            3 => rules.answers.push(vec![3, time, qid, daily]),
            _ => {}
        }
    }
    for kind in 0..4 {
        assert!(
            rules.answers.iter().any(|it| it[0] == kind && it[it.len() - 1] > 0),
            "no type {kind}"
        );
    }
    rules.answers.sort();
    rules.answers
}

#[test]
fn every_configuration_keeps_the_rules() {
    let (stream, history) = (unruly_stream(), scratch("every.history", HISTORY));
    let expected = expected(&stream);
    for (workers, expiry) in [(1, "bulk"), (2, "incremental"), (5, "background")] {
        let engines = if workers == 2 { ["btree", "trie"] } else { ["trie", "btree"] };
        for (stats, engine) in ["range", "grouped"].into_iter().zip(engines) {
            let run = format!(
                "run - --workers {workers} --expiry {expiry} --stats {stats} --engine {engine}"
            );
            let output = finish(spawn(&run, &[("--history", &history)]), &stream);
            assert!(answers(&stdout(output)) == expected, "{run}");
        }
    }
}

#[test]
fn two_processes_answer_as_one_worker_does() {
    let (stream, history) = (unruly_stream(), scratch("two.history", HISTORY));
    let files = &[("--history", &history)][..];
    let alone = answers(&stdout(finish(spawn("run -", files), &stream)));
    let [first, second] = spawn_peers([("run - --workers 2", files); 2]);
    let second = std::thread::spawn(|| stdout(finish(second, "")));
    let (first, second) = (stdout(finish(first, &stream)), second.join().unwrap());
    assert!(!first.is_empty() && !second.is_empty());
    assert!(answers(&(first + &second)) == alone);
}
