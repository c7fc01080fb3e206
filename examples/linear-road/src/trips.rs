//! Follows vehicles from report to report: who enters a segment, and who has stopped.
//!
//! Vehicles are kept by the second of their latest report, sorted by VID. Nearly all report again
//! exactly 30 s later, so finding a second's vehicles is one merge with the oldest cohort, and those
//! that it leaves behind are the ones that vanished.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::accounts::Posting;
use crate::road::{EXIT_LANE, REPORT_PERIOD, Report, Segment};

/// A vehicle is stopped from this many reports in a row from one place.
const STOPPED_REPORTS: u8 = 4;

/// A report, with what only its vehicle's earlier reports can tell.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sighting {
    pub report: Report,
    /// The position of the report's posting, if it `wants_toll`.
    pub posting: u32,
    pub wants_toll: bool,
    pub is_stopped: bool,
}

#[derive(Clone, Copy)]
struct Trip {
    vid: u32,
    segment: Segment,
    pos: u32,
    lane: u8,
    /// The reports in a row from this place. 0 once the vehicle has moved to a later cohort.
    run: u8,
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
}

impl Trips {
    /// Takes all of a second's reports. Returns them as sightings, and the changes to accounts in
    /// the order in which they apply.
    pub fn observe(
        &mut self,
        time: u32,
        mut reports: Vec<Report>,
    ) -> (Vec<Sighting>, Vec<Posting>) {
        let mut postings = self.forget_vanished(time);
        let mut trips: Vec<Trip> = Vec::with_capacity(reports.len());
        self.cohorts.iter_mut().for_each(|cohort| cohort.cursor = 0);
        radsort::sort_by_key(&mut reports, |report| report.vid);

        let sight = |report: Report| {
            let Report { vid, segment, pos, lane, .. } = report;
            let previous = (trips.pop_if(|trip| trip.vid == vid))
                .or_else(|| self.cohorts.iter_mut().find_map(|cohort| cohort.take(vid)));
            let stayed = previous.filter(|trip| trip.segment == segment);
            let stood = stayed.filter(|trip| (trip.pos, trip.lane) == (pos, lane));
            let run = stood.map_or(1, |trip| trip.run.saturating_add(1));
            trips.push(Trip { vid, segment, pos, lane, run });

            let (enters, exits) = (stayed.is_none(), lane == EXIT_LANE);
            let posting = postings.len() as u32;
            if enters || exits {
                postings.push(Posting { vid, charges: enters && previous.is_some(), quote: 0 });
            }
            Sighting {
                report,
                posting,
                wants_toll: enters && !exits,
                is_stopped: run >= STOPPED_REPORTS,
            }
        };
        let sightings = reports.into_iter().map(sight).collect();
        self.cohorts.push_back(Cohort { time, trips, cursor: 0 });
        (sightings, postings)
    }

    /// Ends the trips whose latest report is too old, and drops their quotes.
    fn forget_vanished(&mut self, time: u32) -> Vec<Posting> {
        let ended = self.cohorts.partition_point(|cohort| cohort.time + REPORT_PERIOD < time);
        let trips = self.cohorts.drain(..ended).flat_map(|cohort| cohort.trips);
        let vanished = trips.filter(|trip| trip.run > 0 && trip.lane != EXIT_LANE);
        vanished.map(|trip| Posting { vid: trip.vid, charges: false, quote: 0 }).collect()
    }
}
