//! The answers, their formats and their totals.

use std::io::{self, Write};
use std::ops::AddAssign;
use std::time::SystemTime;

#[derive(Clone, Copy, Debug)]
pub enum Answer {
    Toll { vid: u32, lav: i32, toll: u64 },
    Alert { vid: u32, seg: u8 },
    Balance { qid: i64, balance: u64 },
    Daily { qid: i64, tolls: u64 },
}

/// A second of the stream, and when it was released to the workers.
#[derive(Clone, Copy, Debug)]
pub struct Tick {
    pub time: u32,
    pub released: SystemTime,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub tolls: u64,
    /// The sum of the tolls notified.
    pub quoted: u64,
    pub alerts: u64,
    pub balances: u64,
    pub dailies: u64,
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.tolls += other.tolls;
        self.quoted += other.quoted;
        self.alerts += other.alerts;
        self.balances += other.balances;
        self.dailies += other.dailies;
    }
}

/// One worker's output.
pub struct Output {
    text: Vec<u8>,
    /// When this is not set, the answers are formatted and thrown away.
    prints: bool,
    pub totals: Totals,
}

impl Output {
    pub fn new(prints: bool) -> Self {
        Self { text: Vec::new(), prints, totals: Totals::default() }
    }

    /// Writes whole lines under one lock, so that workers' rows never mix.
    pub fn write(&mut self, tick: Tick, answers: &[Answer]) -> io::Result<()> {
        let time = i64::from(tick.time);
        let emit = time + tick.released.elapsed().unwrap_or_default().as_secs() as i64;
        let Self { text, totals, .. } = self;
        text.clear();
        for &answer in answers {
            match answer {
                Answer::Toll { vid, lav, toll } => {
                    totals.tolls += 1;
                    totals.quoted += toll;
                    push_row(text, &[0, vid.into(), time, emit, lav.into(), toll as i64]);
                }
                Answer::Alert { vid, seg } => {
                    totals.alerts += 1;
                    push_row(text, &[1, time, emit, vid.into(), seg.into()]);
                }
                Answer::Balance { qid, balance } => {
                    totals.balances += 1;
                    push_row(text, &[2, time, emit, qid, time, balance as i64]);
                }
                Answer::Daily { qid, tolls } => {
                    totals.dailies += 1;
                    push_row(text, &[3, time, emit, qid, tolls as i64]);
                }
            }
        }
        if self.prints { io::stdout().lock().write_all(text) } else { Ok(()) }
    }
}

/// Appends a line of comma-separated fields.
pub fn push_row(text: &mut Vec<u8>, fields: &[i64]) {
    let mut digits = itoa::Buffer::new();
    for (position, &field) in (1..).zip(fields) {
        text.extend_from_slice(digits.format(field).as_bytes());
        text.push(if position == fields.len() { b'\n' } else { b',' });
    }
}
