//! One figure: a curve for each engine against the size of the index, as a table and as a plot.

use std::error::Error;
use std::path::Path;

use harness::{COLOURS, Table, figure};
use plotters::prelude::*;

use crate::{STEP, STEPS};

const FONT: &str = "sans-serif";
const PLOT: (u32, u32) = (640, 420);
const LEGEND_WIDTH: u32 = 140;

pub struct Figure {
    number: u32,
    subject: &'static str,
    unit: &'static str,
    curves: Vec<Curve>,
}

struct Curve {
    engine: String,
    /// Keys and the measurement, by ascending keys.
    points: Vec<(usize, f64)>,
}

impl Figure {
    pub fn new(number: u32, subject: &'static str, unit: &'static str) -> Self {
        Self { number, subject, unit, curves: Vec::new() }
    }

    pub fn add(&mut self, engine: &str, keys: usize, measurement: f64) {
        match self.curves.iter_mut().find(|curve| curve.engine == engine) {
            Some(Curve { points, .. }) => {
                points.insert(points.partition_point(|point| point.0 < keys), (keys, measurement));
            }
            None => {
                self.curves.push(Curve { engine: engine.into(), points: vec![(keys, measurement)] })
            }
        }
    }

    /// A point that lies between two steps goes in the later one's column, and says where it lies.
    pub fn table(&self) -> Table {
        let mut table = Table::new(&format!("{}, {}", self.title(), self.unit));
        let cell = |&(keys, measurement): &(usize, f64)| {
            let column = format!("{}M", millions(keys.next_multiple_of(STEP)));
            match keys.is_multiple_of(STEP) {
                true => (column, figure(measurement)),
                false => (column, format!("{} at {}M", figure(measurement), millions(keys))),
            }
        };
        self.curves
            .iter()
            .for_each(|curve| table.row(&curve.engine, curve.points.iter().map(cell)));
        table
    }

    /// The scale is logarithmic, because the engines lie orders of magnitude apart.
    pub fn plot(&self, folder: &Path) -> Result<(), Box<dyn Error>> {
        let path = folder.join(format!("figure-{}.svg", self.number));
        let page = SVGBackend::new(&path, (PLOT.0 + LEGEND_WIDTH, PLOT.1)).into_drawing_area();
        page.fill(&WHITE)?;
        let (plot, legend) = page.split_horizontally(PLOT.0);

        let measurements = self.curves.iter().flat_map(|curve| &curve.points).map(|point| point.1);
        let least = measurements.clone().fold(f64::INFINITY, f64::min);
        let greatest = measurements.fold(0.0, f64::max);
        let mut chart = ChartBuilder::on(&plot)
            .caption(self.title(), (FONT, 22))
            .margin(14)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(
                0.0..millions(STEPS * STEP) * 1.02,
                (least / 1.3..greatest * 1.3).log_scale(),
            )?;
        chart
            .configure_mesh()
            .x_desc("millions of keys in the index")
            .y_desc(self.unit)
            .x_labels(STEPS + 1)
            .x_max_light_lines(0)
            .y_labels(5)
            .y_label_formatter(&f64::to_string)
            .label_style((FONT, 16))
            .draw()?;

        let colours = COLOURS.map(|(red, green, blue)| RGBColor(red, green, blue));
        for (row, (curve, colour)) in (0..).zip(self.curves.iter().zip(colours.iter().cycle())) {
            let points =
                curve.points.iter().map(|&(keys, measurement)| (millions(keys), measurement));
            let style = colour.filled().stroke_width(2);
            chart.draw_series(LineSeries::new(points, style).point_size(3))?;
            let y = 60 + 24 * row;
            legend.draw(&PathElement::new([(0, y), (24, y)], colour.stroke_width(3)))?;
            legend.draw(&Text::new(curve.engine.as_str(), (32, y - 6), (FONT, 16)))?;
        }
        Ok(page.present()?)
    }

    fn title(&self) -> String {
        format!("Figure {}: {}", self.number, self.subject)
    }
}

fn millions(keys: usize) -> f64 {
    keys as f64 / 1e6
}
