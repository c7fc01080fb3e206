//! A traffic model, fitted to the totals of the MIT simulator that the benchmark was defined with.

use std::collections::VecDeque;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rand_distr::{Poisson, StandardNormal};

use crate::cli::Load;
use crate::road::{
    ENTRY_LANE, EXIT_LANE, HISTORY_DAYS, MINUTE, Query, Question, REPORT_PERIOD, ROAD_FEET, Report,
    SEGMENT_FEET, SEGMENTS, Segment, Tuples,
};

/// As many as leave a whole run's VIDs within 31 bits.
pub const MAX_EXPRESSWAYS: u16 = 16_384;

const TRIPS_A_SECOND: f64 = 10.3;
/// The feet that each mph covers between two reports.
const FEET_PER_MPH: u32 = 44;
/// Feet into a segment: where a trip starts, where it turns off, and where it last reports from.
const ENTRY_RAMP: u32 = 450;
const TURN_OFF: u32 = 4500;
const EXIT_RAMP: u32 = 4800;
const ACCIDENT_PERIOD: u32 = 20 * MINUTE;
/// The least time between a vehicle's trips.
const REST: u32 = 61;
/// A late start drives this many expressways up to it, and copies them.
const TEMPLATES: usize = 8;

#[derive(Clone, Copy)]
struct Vehicle {
    vid: u32,
    /// Feet from where its direction of the road begins.
    travelled: u32,
    free_speed: f32,
    dir: u8,
    /// In segments from the same beginning.
    exit: u8,
    is_on_ramp: bool,
    /// The reports that it has yet to send from an accident.
    stalled: u8,
}

impl Vehicle {
    fn mile(&self) -> usize {
        (self.travelled / SEGMENT_FEET) as usize
    }

    fn report(&self, xway: u16, speed: u32, lane: u8) -> Report {
        let pos = if self.dir == 0 { self.travelled } else { ROAD_FEET - 1 - self.travelled };
        let segment = Segment::new(xway, self.dir, (pos / SEGMENT_FEET) as u8);
        Report { vid: self.vid, segment, pos, speed: speed as i16, lane }
    }

    /// Drives for 30 s, and returns the speed and lane to report.
    fn drive(&mut self, neighbours: u32, random: &mut SmallRng) -> (u32, u8) {
        let was_on_ramp = std::mem::take(&mut self.is_on_ramp);
        if self.stalled > 0 {
            self.stalled -= 1;
            self.travelled += if was_on_ramp { ENTRY_RAMP } else { 0 };
            return (0, 2);
        }
        let crowding = (1.0 - neighbours.saturating_sub(20) as f32 / 200.0).max(0.36);
        let speed = ((self.free_speed * crowding) as u32).min(if was_on_ramp { 30 } else { 100 });
        self.travelled += FEET_PER_MPH * speed;
        let exit = u32::from(self.exit) * SEGMENT_FEET;
        if self.travelled > exit + TURN_OFF {
            self.travelled = exit + EXIT_RAMP;
            return (speed, EXIT_LANE);
        }
        (speed, [1, 2, 2, 3][usize::from(random.random::<u8>() % 4)])
    }
}

#[derive(Clone)]
struct Expressway {
    xway: u16,
    random: SmallRng,
    /// The vehicles that report in each second of the period.
    phases: [Vec<Vehicle>; REPORT_PERIOD as usize],
    /// The number of vehicles by direction and [`Vehicle::mile`].
    crowds: [[u32; SEGMENTS as usize]; 2],
    /// New VIDs count up in steps of L, so no two expressways give out the same.
    next_vid: u32,
    /// Vehicles that will come back here, and from when.
    resting: VecDeque<(u32, u32)>,
}

impl Expressway {
    fn new(xway: u16, load: Load) -> Self {
        Self {
            xway,
            random: SmallRng::seed_from_u64(load.seed.rotate_left(16) ^ u64::from(xway)),
            phases: Default::default(),
            crowds: [[0; SEGMENTS as usize]; 2],
            next_vid: u32::from(load.expressways) + u32::from(xway),
            resting: VecDeque::new(),
        }
    }

    /// Takes over the traffic of a lone expressway, under VIDs of its own.
    fn copy(&mut self, template: &Self, load: Load) {
        let rename =
            |vid: &mut u32| *vid = *vid * u32::from(load.expressways) + u32::from(self.xway);
        let mut copy = Self { xway: self.xway, random: self.random.clone(), ..template.clone() };
        copy.phases.iter_mut().flatten().for_each(|vehicle| rename(&mut vehicle.vid));
        copy.resting.iter_mut().for_each(|(_, vid)| rename(vid));
        rename(&mut copy.next_vid);
        *self = copy;
    }

    fn drive(&mut self, time: u32, reports: &mut Vec<Report>) {
        self.phases[(time % REPORT_PERIOD) as usize].retain_mut(|vehicle| {
            let crowds = &mut self.crowds[usize::from(vehicle.dir)];
            let before = vehicle.mile();
            let (speed, lane) = vehicle.drive(crowds[before], &mut self.random);
            crowds[before] -= 1;
            crowds[vehicle.mile()] += u32::from(lane != EXIT_LANE);
            reports.push(vehicle.report(self.xway, speed, lane));
            lane != EXIT_LANE
        });
    }

    fn start_trips(&mut self, time: u32, load: Load, reports: &mut Vec<Report>) {
        let trips = self.random.sample(Poisson::new(TRIPS_A_SECOND).expect("a positive mean"));
        for _ in 0..trips as u32 {
            let vehicle = self.plan_trip();
            self.admit(vehicle, time, load, reports);
        }
        // Each expressway has its accidents at a different point of the period.
        if time % ACCIDENT_PERIOD == (MINUTE + 97 * u32::from(self.xway)) % ACCIDENT_PERIOD {
            let stalled =
                self.random.random_range(10 * MINUTE / REPORT_PERIOD..=20 * MINUTE / REPORT_PERIOD);
            let vehicle = Vehicle { stalled: stalled as u8, ..self.plan_trip() };
            (0..2).for_each(|_| self.admit(vehicle, time, load, reports));
        }
    }

    fn plan_trip(&mut self) -> Vehicle {
        let entry = self.random.random_range(0..SEGMENTS);
        let mut normal = |mean: f32, deviation: f32| {
            mean + deviation * self.random.sample::<f32, _>(StandardNormal)
        };
        let free_speed = normal(57.0, 7.0).clamp(15.0, 75.0);
        let mut exits = std::iter::repeat_with(|| normal(50.0, 20.0));
        let exit =
            exits.find(|exit| (0.0..SEGMENTS as f32).contains(exit)).expect("endless") as u32;
        let is_westbound = if exit == entry { self.random.random() } else { exit < entry };
        let mile = |seg: u32| if is_westbound { SEGMENTS - 1 - seg } else { seg };
        Vehicle {
            vid: 0,
            travelled: mile(entry) * SEGMENT_FEET + ENTRY_RAMP,
            free_speed,
            dir: is_westbound.into(),
            exit: mile(exit) as u8,
            is_on_ramp: true,
            stalled: 0,
        }
    }

    fn admit(&mut self, mut vehicle: Vehicle, time: u32, load: Load, reports: &mut Vec<Report>) {
        match self.resting.front() {
            Some(&(rested, vid)) if rested <= time => {
                vehicle.vid = vid;
                self.resting.pop_front();
            }
            _ => {
                vehicle.vid = self.next_vid;
                self.next_vid += u32::from(load.expressways);
            }
        }
        self.crowds[usize::from(vehicle.dir)][vehicle.mile()] += 1;
        reports.push(vehicle.report(self.xway, self.random.random_range(14..=34), ENTRY_LANE));
        self.phases[(time % REPORT_PERIOD) as usize].push(vehicle);
    }
}

/// The traffic of some of a load's expressways, a second at a time. A vehicle comes back on any of
/// them.
pub struct Traffic {
    load: Load,
    expressways: Vec<Expressway>,
    random: SmallRng,
    time: u32,
    next_qid: i64,
    /// The number of reports in the last second.
    reports: usize,
}

impl Traffic {
    /// Starts with the road as it is at `time`.
    pub fn new(load: Load, xways: impl Iterator<Item = u16>, time: u32) -> Self {
        let mut expressways: Vec<_> = xways.map(|xway| Expressway::new(xway, load)).collect();
        let stride = TEMPLATES.min(expressways.len());
        for first in 0..stride {
            let lone = Load { expressways: 1, seed: expressways[first].random.random(), ..load };
            let mut template = Self::of(lone, vec![Expressway::new(0, lone)], 0);
            (0..time).for_each(|_| _ = template.next_second());
            let copies = expressways[first..].iter_mut().step_by(stride);
            copies.for_each(|expressway| expressway.copy(&template.expressways[0], load));
        }
        Self::of(load, expressways, time)
    }

    fn of(load: Load, mut expressways: Vec<Expressway>, time: u32) -> Self {
        let seed = expressways.first_mut().map_or(0, |first| first.random.random());
        Self {
            load,
            expressways,
            random: SmallRng::seed_from_u64(seed),
            time,
            next_qid: 0,
            reports: 0,
        }
    }

    /// Queries come in the order of the reports that bring them.
    pub fn next_second(&mut self) -> Tuples {
        let (mut reports, mut queries) = (Vec::with_capacity(self.reports * 9 / 8), Vec::new());
        for at in 0..self.expressways.len() {
            let start = reports.len();
            self.expressways[at].drive(self.time, &mut reports);
            self.expressways[at].start_trips(self.time, self.load, &mut reports);
            for report in &reports[start..] {
                if self.random.random::<u32>() < u32::MAX / 100 {
                    queries.push(self.ask(report));
                }
                if report.lane == EXIT_LANE && self.random.random_ratio(1, 10) {
                    let next = self.random.random_range(0..self.expressways.len());
                    self.expressways[next].resting.push_back((self.time + REST, report.vid));
                }
            }
        }
        (self.time, self.reports) = (self.time + 1, reports.len());
        Tuples { reports, queries }
    }

    fn ask(&mut self, report: &Report) -> Query {
        let question = match self.random.random_range(0..10) {
            0..5 => Question::Balance,
            5 => Question::Daily {
                xway: report.segment.xway(),
                day: self.random.random_range(1..=HISTORY_DAYS),
            },
            _ => Question::Travel,
        };
        self.next_qid += 1;
        Query { vid: report.vid, qid: self.next_qid - 1, question }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::road::RUN;
    use crate::trips::Trips;

    const LOAD: Load = Load { expressways: 1, until: RUN, seed: 1 };

    #[track_caller]
    fn assert_near(actual: usize, expected: usize, percent: usize) {
        assert!(
            actual.abs_diff(expected) * 100 <= expected * percent,
            "{actual} is not near {expected}"
        );
    }

    #[test]
    fn a_whole_run_has_the_simulators_totals() {
        let (mut traffic, mut trips) = (Traffic::new(LOAD, 0..1, 0), Trips::default());
        let (mut by_second, mut questions) = (Vec::new(), [0; 3]);
        let (mut tolls, mut stalled) = (0, 0);
        for time in 0..RUN {
            let Tuples { reports, queries } = traffic.next_second();
            by_second.push(reports.len());
            for query in queries {
                match query.question {
                    Question::Balance => questions[0] += 1,
                    Question::Daily { .. } => questions[1] += 1,
                    Question::Travel => questions[2] += 1,
                }
            }
            let observed = trips.observe(time, reports);
            tolls += observed.sightings.iter().filter(|sighting| sighting.wants_toll).count();
            stalled += observed.stops.len();
            trips.settle([]);
        }

        let reports: usize = by_second.iter().sum();
        assert_near(reports + questions.iter().sum::<usize>(), 12_050_000, 2);
        assert_near(tolls, 2_200_000, 3);
        assert_near(by_second.iter().rev().take(13 * 60).sum(), reports / 10, 15);
        assert_near(by_second.iter().rev().take(30).sum(), 51_000, 3);
        let rates = [
            (1, 15),
            (5, 96),
            (15, 275),
            (30, 500),
            (60, 890),
            (90, 1215),
            (120, 1460),
            (150, 1620),
            (180, 1710),
        ];
        for (minute, rate) in rates {
            let in_minute = by_second[(minute - 1) * 60..][..60].iter().sum();
            assert_near(in_minute, rate * 60, if minute < 30 { 10 } else { 4 });
        }
        for (asked, per_mille) in questions.into_iter().zip([5, 1, 4]) {
            assert_near(asked, reports * per_mille / 1000, 4);
        }
        // Nine accidents of two vehicles, each with 17 to 37 stopped reports.
        assert!((9 * 2 * 17..=9 * 2 * 37).contains(&stalled));
    }

    #[test]
    fn a_late_start_has_its_load_and_vehicles_keep_the_rules() {
        let mut traffic = Traffic::new(Load { expressways: 10, ..LOAD }, 0..10, 1770);
        let mut latest: HashMap<u32, (u32, Report)> = HashMap::new();
        let (mut exits, mut returns, mut moves) = (0, 0, 0);
        for time in 1770..2370 {
            let reports = traffic.next_second().reports;
            if time == 1770 {
                assert_near(reports.len(), 10 * 500, 8);
            }
            for report in reports {
                exits += usize::from(report.lane == EXIT_LANE && time < 2370 - REST);
                match latest.insert(report.vid, (time, report)) {
                    Some((before, last)) if last.lane == EXIT_LANE => {
                        assert!(time - before >= REST && report.lane == ENTRY_LANE);
                        returns += 1;
                        moves += usize::from(last.segment.xway() != report.segment.xway());
                    }
                    Some((before, last)) => {
                        assert_eq!(time - before, REPORT_PERIOD);
                        assert!(last.segment.rank().abs_diff(report.segment.rank()) <= 1);
                    }
                    None => {}
                }
            }
        }
        assert_near(returns, exits / 10, 10);
        assert_near(moves, returns * 9 / 10, 5);
    }
}
