//! Follows vehicles from report to report: who enters a segment, who has stopped, and who owes a toll.
//!
//! Vehicles are kept by the second of their latest report, sorted by VID. Nearly all report again
//! exactly 30 s later, so finding a second's vehicles is one merge with the oldest cohort, and those
//! that it leaves behind are the ones that vanished.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::accounts::Charge;
use crate::road::{EXIT_LANE, REPORT_PERIOD, Report, Segment, Toll};

/// A vehicle is stopped from this many reports in a row from one place.
const STOPPED_REPORTS: u8 = 4;

/// What a report says of the traffic in its segment.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sighting {
    pub vid: u32,
    pub segment: Segment,
    pub speed: i16,
    pub wants_toll: bool,
    /// The position of the report's [`Crossing`], if it `wants_toll`.
    pub crossing: u32,
}

/// What some of a second's reports show.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observed {
    pub sightings: Vec<Sighting>,
    /// The reports of stopped vehicles.
    pub stops: Vec<Report>,
}

/// A toll above 0, on its way back to the worker that has the vehicle.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Quote {
    pub vid: u32,
    pub crossing: u32,
    pub toll: Toll,
}

/// A vehicle's passing into a segment, or onto an exit ramp.
struct Crossing {
    /// The vehicle's position in the newest cohort.
    trip: u32,
    /// Whether the standing quote is charged, or dropped.
    charges: bool,
    /// The quote that stands from now on.
    quote: Toll,
}

/// All that is kept of a vehicle on the road, in 16 bytes.
#[derive(Clone, Copy)]
struct Trip {
    vid: u32,
    segment: Segment,
    quote: Toll,
    spot: Spot,
    /// The reports in a row from this place. 0 once the vehicle has moved to a later cohort.
    run: u8,
}

/// A position of 20 bits and a lane of 3.
#[derive(Clone, Copy, PartialEq)]
struct Spot([u8; 3]);

impl Spot {
    fn new(pos: u32, lane: u8) -> Self {
        let [bytes @ .., _] = (pos << 3 | u32::from(lane)).to_le_bytes();
        Self(bytes)
    }
}

/// The vehicles whose latest report came in one second.
struct Cohort {
    time: u32,
    trips: Vec<Trip>,
    /// Where the present second's merge has got to.
    cursor: usize,
}

impl Cohort {
    /// Takes a vehicle out. Within a second the VIDs asked for must ascend.
    fn take(&mut self, vid: u32) -> Option<Trip> {
        let rest = &mut self.trips[self.cursor..];
        let mut reach = 0;
        while rest.get(reach).is_some_and(|trip| trip.vid < vid) {
            reach = 2 * reach + 1;
        }
        let passed = rest[..reach.min(rest.len())].partition_point(|trip| trip.vid < vid);
        self.cursor += passed;
        let trip = rest.get_mut(passed).filter(|trip| trip.vid == vid && trip.run > 0)?;
        self.cursor += 1;
        Some(std::mem::replace(trip, Trip { run: 0, ..*trip }))
    }
}

#[derive(Default)]
pub struct Trips {
    cohorts: VecDeque<Cohort>,
    /// Those of the latest second, in the order in which they apply.
    crossings: Vec<Crossing>,
}

impl Trips {
    /// Takes all of a second's reports. The second before must have been [settled](Self::settle).
    pub fn observe(&mut self, time: u32, mut reports: Vec<Report>) -> Observed {
        assert!(self.crossings.is_empty(), "the second before is not settled");
        // The trips that are left in these have ended, and their quotes are dropped with them.
        let ended = self.cohorts.partition_point(|cohort| cohort.time + REPORT_PERIOD < time);
        self.cohorts.drain(..ended);
        self.cohorts.iter_mut().for_each(|cohort| cohort.cursor = 0);
        radsort::sort_by_key(&mut reports, |report| report.vid);

        let (mut trips, mut stops) = (Vec::<Trip>::with_capacity(reports.len()), Vec::new());
        let sight = |report: Report| {
            let Report { vid, segment, pos, speed, lane } = report;
            let previous = (trips.pop_if(|trip| trip.vid == vid))
                .or_else(|| self.cohorts.iter_mut().find_map(|cohort| cohort.take(vid)));
            let spot = Spot::new(pos, lane);
            let stayed = previous.filter(|trip| trip.segment == segment);
            let stood = stayed.filter(|trip| trip.spot == spot);
            let run = stood.map_or(1, |trip| trip.run.saturating_add(1));
            if run >= STOPPED_REPORTS {
                stops.push(report);
            }

            let (enters, exits) = (stayed.is_none(), lane == EXIT_LANE);
            let (trip, crossing) = (trips.len() as u32, self.crossings.len() as u32);
            if enters || exits {
                self.crossings.push(Crossing { trip, charges: enters, quote: Toll::FREE });
            }
            let quote = previous.map_or(Toll::FREE, |trip| trip.quote);
            trips.push(Trip { vid, segment, quote, spot, run });
            Sighting { vid, segment, speed, wants_toll: enters && !exits, crossing }
        };
        let sightings = reports.into_iter().map(sight).collect();
        self.cohorts.push_back(Cohort { time, trips, cursor: 0 });
        Observed { sightings, stops }
    }

    /// Takes the quotes for the latest second's sightings, and returns the earlier ones that are due.
    pub fn settle(&mut self, quotes: impl IntoIterator<Item = Quote>) -> Vec<Charge> {
        for Quote { crossing, toll, .. } in quotes {
            self.crossings[crossing as usize].quote = toll;
        }
        let trips = &mut self.cohorts.back_mut().expect("a second was observed").trips;
        let due = self.crossings.drain(..).filter_map(|Crossing { trip, charges, quote }| {
            let trip = &mut trips[trip as usize];
            let toll = std::mem::replace(&mut trip.quote, quote);
            (charges && toll != Toll::FREE).then_some(Charge { vid: trip.vid, toll })
        });
        due.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_is_charged_at_the_next_segment_even_within_its_second() {
        let mut trips = Trips::default();
        // Quotes each segment's number, and returns what is charged.
        let mut pass = |time, segs: &[u8]| {
            let report = |&seg| Report {
                vid: 7,
                segment: Segment::new(0, 0, seg),
                pos: 0,
                speed: 0,
                lane: 1,
            };
            let sightings = trips.observe(time, segs.iter().map(report).collect()).sightings;
            let quotes = sightings.into_iter().filter(|it| it.wants_toll).map(|it| {
                let toll = Toll { excess_vehicles: it.segment.seg().into() };
                Quote { vid: it.vid, crossing: it.crossing, toll }
            });
            Vec::from_iter(trips.settle(quotes).iter().map(|charge| charge.toll.excess_vehicles))
        };
        assert_eq!(pass(0, &[1, 2, 2, 3]), [1, 2]);
        assert_eq!(pass(30, &[3]), []);
        assert_eq!(pass(60, &[4]), [3]);
        assert_eq!(pass(91, &[5]), [], "the vehicle had vanished");
    }
}
