//! The road, and the tuples of the stream.

use serde::{Deserialize, Serialize};

pub const SEGMENTS: u32 = 100;
pub const SEGMENT_FEET: u32 = 5280;
pub const ROAD_FEET: u32 = SEGMENTS * SEGMENT_FEET;
pub const ENTRY_LANE: u8 = 0;
pub const EXIT_LANE: u8 = 4;
/// The seconds between a vehicle's reports.
pub const REPORT_PERIOD: u32 = 30;
pub const MINUTE: u32 = 60;
/// The seconds in a whole run.
pub const RUN: u32 = 180 * MINUTE;
pub const HISTORY_DAYS: u8 = 69;
pub const VID_BITS: u32 = 31;

/// A mile of one direction of one expressway. Segments sort by expressway, direction and number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Segment(u32);

impl Segment {
    pub fn new(xway: u16, dir: u8, seg: u8) -> Self {
        Self(u32::from(xway) << 8 | u32::from(dir) << 7 | u32::from(seg))
    }

    pub fn xway(self) -> u16 {
        (self.0 >> 8) as u16
    }

    /// 0 runs east, where the numbers grow, and 1 west.
    pub fn dir(self) -> u8 {
        self.0 as u8 >> 7
    }

    pub fn seg(self) -> u8 {
        self.0 as u8 & 0x7f
    }

    /// A number that sorts as segments do.
    pub fn rank(self) -> u32 {
        self.0
    }
}

/// A toll, as the number of vehicles beyond those that travel free. That takes half the room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Toll {
    pub excess_vehicles: u32,
}

impl Toll {
    pub const FREE: Self = Self { excess_vehicles: 0 };

    pub fn amount(self) -> u64 {
        2 * u64::from(self.excess_vehicles).pow(2)
    }
}

/// A position report.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Report {
    pub vid: u32,
    pub segment: Segment,
    pub pos: u32,
    pub speed: i16,
    pub lane: u8,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Query {
    pub vid: u32,
    pub qid: i64,
    pub question: Question,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Question {
    Balance,
    Daily {
        xway: u16,
        day: u8,
    },
    /// Counted and not answered, as in every published implementation.
    Travel,
}

/// Some or all of the tuples of one second.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tuples {
    pub reports: Vec<Report>,
    pub queries: Vec<Query>,
}

impl Tuples {
    pub fn len(&self) -> usize {
        self.reports.len() + self.queries.len()
    }
}

/// Which of the workers has which vehicle and which expressway.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub workers: usize,
}

impl Split {
    /// By a hash, so that VIDs in a regular stride still spread evenly.
    pub fn of_vehicle(self, vid: u32) -> usize {
        ((u64::from(vid.wrapping_mul(0x9e37_79b9)) * self.workers as u64) >> 32) as usize
    }

    pub fn of_expressway(self, xway: u16) -> usize {
        usize::from(xway) % self.workers
    }

    /// Deals items out to the workers, keeping their order.
    pub fn deal<T>(self, items: Vec<T>, owner: impl Fn(&T) -> usize) -> Vec<Vec<T>> {
        if self.workers == 1 {
            return vec![items];
        }
        let share = items.len() / self.workers * 9 / 8;
        let mut hands: Vec<_> = (0..self.workers).map(|_| Vec::with_capacity(share)).collect();
        items.into_iter().for_each(|item| hands[owner(&item)].push(item));
        hands
    }
}
