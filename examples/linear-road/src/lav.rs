//! The latest average velocity: the mean of up to five minutes' mean speeds, rounded down.

pub const MINUTES: usize = 5;

/// A vehicle's mean speed is a whole number of these parts, for up to six reports in a minute.
const PARTS: i128 = 60;

/// A minute in which a segment had vehicles.
#[derive(Clone, Copy, Debug, Default)]
pub struct Minute {
    pub vehicles: u64,
    /// The sum of their mean speeds.
    pub speeds: f64,
}

/// -1 if there are no minutes.
pub fn of(minutes: &[Minute]) -> i32 {
    if minutes.is_empty() {
        return -1;
    }
    let means = minutes.iter().map(|minute| minute.speeds / minute.vehicles as f64);
    let estimate = means.sum::<f64>() / minutes.len() as f64;
    let [below, above] = [-1e-6, 1e-6].map(|error| (estimate + error).floor() as i32);
    // Rounding errors matter only beside a whole number.
    if below == above { below } else { exactly(minutes).unwrap_or(estimate.floor() as i32) }
}

/// In fractions. They overflow only with over a million vehicles in the segment.
fn exactly(minutes: &[Minute]) -> Option<i32> {
    let (mut numerator, mut denominator) = (0_i128, 1_i128);
    for minute in minutes {
        let (parts, vehicles) =
            ((minute.speeds * PARTS as f64).round() as i128, minute.vehicles.into());
        numerator =
            numerator.checked_mul(vehicles)?.checked_add(parts.checked_mul(denominator)?)?;
        denominator = denominator.checked_mul(vehicles)?;
    }
    Some(numerator.div_euclid(denominator.checked_mul(PARTS * minutes.len() as i128)?) as i32)
}

#[cfg(test)]
mod tests {
    use super::{Minute, of};

    #[test]
    fn a_whole_mean_is_not_rounded_down_to_the_one_below() {
        let mut doubles_fell_short = 0;
        for first in 0..300 {
            for second in 0..300 {
                let sums = [first, second, 7 * 3 * 40 - first - second].map(f64::from);
                assert_eq!(of(&sums.map(|speeds| Minute { vehicles: 7, speeds })), 40);
                let estimate = sums.iter().map(|sum| sum / 7.0).sum::<f64>() / 3.0;
                doubles_fell_short += u32::from(estimate < 40.0);
            }
        }
        assert!(doubles_fell_short > 0);
    }
}
