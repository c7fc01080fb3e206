//! The results as SVG: a file for each measure, with a panel for each data set.

use std::error::Error;
use std::ops::Range;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::data::Mix;
use crate::experiment::{Measure, Results};
use crate::tables::count;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error>>;

const FONT: &str = "sans-serif";

fn colours() -> impl Iterator<Item = RGBColor> {
    harness::COLOURS.into_iter().map(|(red, green, blue)| RGBColor(red, green, blue)).cycle()
}

pub fn draw(results: &Results, measure: Measure, file: &Path) -> Drawn {
    let page = SVGBackend::new(file, (1080, 440)).into_drawing_area();
    page.fill(&WHITE)?;
    let title = format!("{}: {} (lower is better)", measure.name(), measure.unit());
    let (panels, legend) = page.titled(&title, (FONT, 22))?.split_vertically(370);

    let everything = Mix::ALL.iter().flat_map(|&mix| {
        results.engines.iter().flat_map(move |engine| line(results, mix, engine, measure))
    });
    let heights: Vec<_> = everything.map(|(_, height)| height).collect();
    let least = heights.iter().copied().reduce(f64::min).ok_or("no engine kept to the limit")?;
    let range = least / 1.2..heights.into_iter().fold(least, f64::max) * 1.2;
    for (mix, area) in Mix::ALL.into_iter().zip(panels.split_evenly((1, 3))) {
        panel(&area, results, mix, measure, range.clone())?;
    }

    let entries = legend.margin(0, 0, 60, 0).split_evenly((1, results.engines.len()));
    for ((engine, colour), area) in results.engines.iter().zip(colours()).zip(entries) {
        area.draw(&PathElement::new([(0, 16), (24, 16)], colour.stroke_width(3)))?;
        area.draw(&Text::new(*engine, (30, 10), (FONT, 17)))?;
    }
    Ok(page.present()?)
}

fn line(results: &Results, mix: Mix, engine: &str, measure: Measure) -> Vec<(f64, f64)> {
    let point = |&size: &usize| Some((size as f64, results.get(mix, size, engine, measure)?));
    results.sizes.iter().filter_map(point).collect()
}

/// Both axes are logarithmic.
fn panel(area: &Area, results: &Results, mix: Mix, measure: Measure, range: Range<f64>) -> Drawn {
    let sizes: Vec<_> = results.sizes.iter().map(|&size| size as f64).collect();
    let across = (sizes[0] / 1.15..sizes[sizes.len() - 1] * 1.15).log_scale();
    let round = (-3..9).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)));
    let ticks = round.filter(|tick| range.contains(tick)).collect();
    let mut chart = ChartBuilder::on(area)
        .caption(mix.label(), (FONT, 18))
        .margin(12)
        .x_label_area_size(42)
        .y_label_area_size(44)
        .build_cartesian_2d(
            across.with_key_points(sizes),
            range.log_scale().with_key_points(ticks),
        )?;
    chart
        .configure_mesh()
        .bold_line_style(BLACK.mix(0.12))
        .light_line_style(TRANSPARENT)
        .label_style((FONT, 14))
        .x_desc("predicates")
        .x_label_formatter(&|&size| count(size as usize))
        .y_label_formatter(&|&height| (height as f32).to_string())
        .draw()?;
    for (engine, colour) in results.engines.iter().zip(colours()) {
        let points = line(results, mix, engine, measure);
        chart
            .draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(3))?;
    }
    Ok(())
}
