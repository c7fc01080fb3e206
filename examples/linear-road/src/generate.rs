//! `linear-road generate`.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::cli::{Generate, Load};
use crate::output::push_row;
use crate::road::{HISTORY_DAYS, Query, Question, Report, Tuples};
use crate::traffic::Traffic;

pub fn generate(&Generate { load, ref history }: &Generate) -> Result<()> {
    let create = |path| File::create(path).with_context(|| format!("cannot create {path:?}"));
    let history = history.as_ref().map(create).transpose()?;
    let mut traffic = Traffic::new(load, 0..load.expressways, 0);
    let (mut text, mut last_vid) = (Vec::new(), 0);
    for time in crate::progress(load.until).wrap_iter(0..i64::from(load.until)) {
        let Tuples { reports, queries } = traffic.next_second();
        let mut queries = queries.into_iter().peekable();
        text.clear();
        for report in reports {
            last_vid = last_vid.max(report.vid);
            push_row(&mut text, &report_row(time, report));
            if let Some(query) = queries.next_if(|query| query.vid == report.vid) {
                push_row(&mut text, &query_row(time, report, query));
            }
        }
        io::stdout().write_all(&text).context("cannot write the stream")?;
    }
    let written = history.map_or(Ok(()), |file| write_history(file, load, last_vid));
    written.context("cannot write the history")
}

fn report_row(time: i64, Report { vid, segment, pos, speed, lane }: Report) -> [i64; 15] {
    let (xway, dir, seg) = (segment.xway().into(), segment.dir().into(), segment.seg().into());
    [
        0,
        time,
        vid.into(),
        speed.into(),
        xway,
        lane.into(),
        dir,
        seg,
        pos.into(),
        -1,
        -1,
        -1,
        -1,
        -1,
        -1,
    ]
}

fn query_row(time: i64, report: Report, Query { vid, qid, question }: Query) -> [i64; 15] {
    // Like the simulator's, a travel-time query has 0 for all four of its parameters.
    let (kind, xway, travel, day) = match question {
        Question::Balance => (2, -1, -1, -1),
        Question::Daily { xway, day } => (3, xway.into(), -1, day.into()),
        Question::Travel => (4, report.segment.xway().into(), 0, -1),
    };
    [kind, time, vid.into(), -1, xway, -1, -1, -1, -1, qid, travel, travel, travel, travel, day]
}

fn write_history(file: File, load: Load, last_vid: u32) -> io::Result<()> {
    let (mut file, mut text) = (BufWriter::new(file), Vec::new());
    let mut random = SmallRng::seed_from_u64(!load.seed);
    for vid in 1..=last_vid {
        text.clear();
        for day in 1..=HISTORY_DAYS {
            let xway = random.random_range(0..load.expressways);
            push_row(
                &mut text,
                &[vid.into(), day.into(), xway.into(), random.random_range(0..=98)],
            );
        }
        file.write_all(&text)?;
    }
    file.flush()
}
