//! Segment statistics in the window index, and the tolls and alerts that follow from them.

use anyhow::Result;
use streamdex::compound::Layout;
use streamdex::window::{Combine, Options, Window};
use streamdex::{Number, ValueType, Wanted};

use crate::accidents::Accidents;
use crate::cli::{Indexes, StatsMethod};
use crate::lav::{self, MINUTES, Minute};
use crate::output::Answer;
use crate::road::{MINUTE, Segment, Toll, VID_BITS};
use crate::trips::{Observed, Quote, Sighting};

/// A toll is due below this speed...
const CONGESTED_SPEED: i32 = 40;
/// ...and above this number of vehicles.
const CONGESTED_VEHICLES: u32 = 50;
/// Reports go to the window this many at a time, so that their keys stay in the cache.
const BATCH: usize = 1024;

pub struct Segments {
    /// Each vehicle's mean speed in each segment, for this minute and the five before.
    speeds: Window,
    key: Layout,
    accidents: Accidents,
}

impl Segments {
    pub fn new(indexes: &Indexes) -> Result<Self> {
        let key = Layout::new(&[("XWay", 16), ("Dir", 1), ("Seg", 7), ("VID", VID_BITS)])?;
        let options = Options::new()
            .engine(indexes.engine())
            .expiry(indexes.expiry.into())
            .value_type(ValueType::I64)
            .combine(Combine::Mean)
            .group_bits(if indexes.stats == StatsMethod::Grouped { key.bits_after(3) } else { 0 });
        let speeds =
            Window::new((MINUTES as i64 + 1) * i64::from(MINUTE), MINUTE.into(), &options)?;
        Ok(Self { speeds, key, accidents: Accidents::default() })
    }

    /// Takes all of a second's sightings, and returns its answers and quotes.
    pub fn observe(
        &mut self,
        time: u32,
        Observed { mut sightings, stops }: Observed,
    ) -> Result<(Vec<Answer>, Vec<Quote>)> {
        self.speeds.advance(time.into());
        self.accidents.advance(time);
        stops.into_iter().for_each(|report| self.accidents.note_stop(report));
        // Tolls depend only on earlier minutes, so any order will do, and this is that of the index.
        radsort::sort_by_key(&mut sightings, |sighting| sighting.segment.rank());

        let (mut answers, mut quotes) = (Vec::new(), Vec::new());
        for sightings in sightings.chunks(BATCH) {
            self.record(time, sightings)?;
            for sighting in sightings.iter().filter(|sighting| sighting.wants_toll) {
                let &Sighting { vid, segment, crossing, .. } = sighting;
                let (lav, vehicles) = self.traffic(time, segment)?;
                let accident = self.accidents.ahead(segment);
                let toll = match accident.is_none() && lav < CONGESTED_SPEED {
                    true => Toll { excess_vehicles: vehicles.saturating_sub(CONGESTED_VEHICLES) },
                    false => Toll::FREE,
                };
                answers.push(Answer::Toll { vid, lav, toll: toll.amount() });
                answers.extend(accident.map(|seg| Answer::Alert { vid, seg }));
                quotes.extend((toll != Toll::FREE).then_some(Quote { vid, crossing, toll }));
            }
        }
        Ok((answers, quotes))
    }

    fn record(&mut self, time: u32, sightings: &[Sighting]) -> Result<()> {
        let (mut keys, mut speeds) = ([0; BATCH], [0; BATCH]);
        for (at, &Sighting { vid, segment, speed, .. }) in sightings.iter().enumerate() {
            let [xway, dir, seg] = prefix(segment);
            keys[at] = self.key.pack(&[xway, dir, seg, vid.into()])?;
            speeds[at] = Number::I64(speed.into()).to_bits();
        }
        let len = sightings.len();
        let never_late = |_| unreachable!("seconds come in order");
        Ok(self.speeds.add_batch(
            &[time.into(); BATCH][..len],
            &keys[..len],
            &speeds[..len],
            never_late,
        )?)
    }

    /// A segment's latest average velocity, and its number of vehicles in the last minute. Each
    /// call asks the window afresh.
    fn traffic(&self, time: u32, segment: Segment) -> Result<(i32, u32)> {
        let this_minute = i64::from(time - time % MINUTE);
        let keys = self.key.range(&prefix(segment))?;
        let (mut minutes, mut len, mut vehicles) = ([Minute::default(); MINUTES], 0, 0);
        for (start, stats) in self.speeds.stats_by_slide(..this_minute, keys, Wanted::Totals) {
            let speeds = f64::from_bits(stats.sum()?.to_bits());
            minutes[len] = Minute { vehicles: stats.count(), speeds };
            len += 1;
            if start + i64::from(MINUTE) == this_minute {
                vehicles = stats.count() as u32;
            }
        }
        Ok((lav::of(&minutes[..len]), vehicles))
    }
}

fn prefix(segment: Segment) -> [u64; 3] {
    [segment.xway().into(), segment.dir().into(), segment.seg().into()]
}
