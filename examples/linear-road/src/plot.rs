//! The plot of a run's response times.

use anyhow::Result;
use plotters::prelude::*;

use crate::rate::DEADLINE;

/// A longer run is drawn as this many points, each the worst of its seconds.
const POINTS: usize = 720;

/// An SVG of the response to each second, the first of which is `from`.
pub fn responses(title: &str, from: u32, responses: &[f64]) -> Result<String> {
    let worst = |responses: &[f64]| responses.iter().copied().fold(0.0, f64::max);
    let (until, step) = (from + responses.len() as u32, responses.len().div_ceil(POINTS));
    let points = (from..).step_by(step).zip(responses.chunks(step).map(worst));

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (800, 320)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(title, ("sans-serif", 20))
            .margin(24)
            .x_label_area_size(40)
            .y_label_area_size(50)
            .build_cartesian_2d(from..until, 0.0..1.1 * worst(responses).max(DEADLINE))?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .label_style(("sans-serif", 15))
            .x_desc("second of the stream")
            .y_desc("slowest response (s); red: deadline")
            .draw()?;
        chart.draw_series(LineSeries::new([(from, DEADLINE), (until, DEADLINE)], RED))?;
        chart.draw_series(LineSeries::new(points, BLUE))?;
        area.present()?;
    }
    Ok(svg)
}
