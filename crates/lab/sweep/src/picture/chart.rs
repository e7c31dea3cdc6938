//! Curves, with error bars.

use std::fmt;

use multiplus_testbench::Saturation::{self, Inconclusive, NotSaturated, Saturated};
use plotters::prelude::*;

use super::axis::{Axis, Scale};
use super::frame::{Area, Drawn, FONT, Title, colour, framed, label};
use crate::plotting::Span;
use crate::point::Estimate;

const HEIGHT: u32 = 330;
/// A curve of more points than this has no dots.
const MOST_DOTS: usize = 45;

/// A point of a curve.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// Its place along the bottom.
    pub x: f64,
    /// Its height, and its error bar.
    pub y: Estimate,
    /// Decides how it is drawn.
    pub saturation: Saturation,
}

impl Mark {
    /// How to read the marks, for a caption.
    pub const KEY: &str =
        "A hollow point is saturated, a cross is inconclusive, and a triangle lies beyond the plot.";
}

impl From<(f64, f64)> for Mark {
    fn from((x, mean): (f64, f64)) -> Self {
        Self { x, y: Estimate { mean, ci95: None }, saturation: NotSaturated }
    }
}

/// A curve.
#[derive(Clone, Debug)]
pub struct Series {
    name: String,
    marks: Vec<Mark>,
    colour: Option<usize>,
    is_dashed: bool,
    is_filled: bool,
}

impl Series {
    /// One with an empty name has no key.
    pub fn new(name: impl fmt::Display, marks: impl IntoIterator<Item = impl Into<Mark>>) -> Self {
        let marks = marks.into_iter().map(Into::into).collect();
        Self { name: name.to_string(), marks, colour: None, is_dashed: false, is_filled: false }
    }

    /// Filled columns of one `width`, side by side from `left`.
    pub(crate) fn columns(name: &str, left: f64, width: f64, heights: impl Iterator<Item = f64>) -> Self {
        let column = |(place, height): (i32, f64)| {
            let [from, to] = [place, place + 1].map(|edge| (left + width * f64::from(edge)).max(0.0));
            [(from, 0.0), (from, height), (to, height), (to, 0.0)]
        };
        Self { is_filled: true, ..Self::new(name, (0..).zip(heights).flat_map(column)) }
    }

    /// As a formula or a bound, rather than a measurement: dashed, and without dots.
    pub fn dashed(self) -> Self {
        Self { is_dashed: true, ..self }
    }

    /// In the colour that a chart gives its series of this number.
    pub fn colour(self, number: usize) -> Self {
        Self { colour: Some(number), ..self }
    }
}

/// The highest of some latencies that a plot must show, unless all are saturated.
pub(crate) fn ceiling(latencies: &[(f64, Saturation)]) -> Option<f64> {
    /// One that is inconclusive is shown if it is within this factor of those that are sustained.
    const REACH: f64 = 4.0;
    let most = |kind, limit: f64| {
        latencies
            .iter()
            .filter(|&&(latency, own)| own == kind && latency <= limit)
            .map(|&(latency, _)| latency)
            .reduce(f64::max)
    };
    let sustained = most(NotSaturated, f64::INFINITY);
    sustained
        .into_iter()
        .chain(most(Inconclusive, sustained.map_or(f64::INFINITY, |most| REACH * most)))
        .reduce(f64::max)
}

/// The part of the line between two marks that is on the plot, if either of them is.
fn clipped(pair: &[&Mark], [x, y]: &[Axis; 2]) -> Option<[(f64, f64); 2]> {
    let is_on = |mark: &Mark| x.has(mark.x) && y.has(mark.y.mean);
    let [from, to] = if is_on(pair[0]) { [pair[0], pair[1]] } else { [pair[1], pair[0]] };
    let (xs, ys) = ([from.x, to.x], [from.y.mean, to.y.mean]);
    let share = x.exit(xs).min(y.exit(ys));
    is_on(from).then(|| [(xs[0], ys[0]), (x.between(xs, share), y.between(ys, share))])
}

/// Values that an axis cannot show, such as zero on a logarithmic one, are left out.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    title: Title,
    labels: [String; 2],
    scales: [Scale; 2],
    spans: [Option<Span>; 2],
    /// y need not reach beyond the [`ceiling`] of its marks.
    fits_the_sustained: bool,
    series: Vec<Series>,
}

impl Chart {
    /// The labels of the axes should give their units.
    pub fn new(title: impl fmt::Display, x: impl fmt::Display, y: impl fmt::Display) -> Self {
        Self { title: Title::new(title, ""), labels: [x.to_string(), y.to_string()], ..Self::default() }
    }

    /// With what was run, under its title.
    pub fn of_run(mut self, run: impl fmt::Display) -> Self {
        self.title.run = run.to_string();
        self
    }

    /// For latencies: with y fitted to those that are sustained, since a saturated one only tells how long its run was.
    pub fn fitting_the_sustained(self) -> Self {
        Self { fits_the_sustained: true, ..self }
    }

    /// With x logarithmic, and ticks at powers of two.
    pub fn doubling_x(self) -> Self {
        Self { scales: [Scale::Doubling, self.scales[1]], ..self }
    }

    /// With x logarithmic.
    pub fn log_x(self) -> Self {
        Self { scales: [Scale::Log, self.scales[1]], ..self }
    }

    /// With y logarithmic.
    pub fn log_y(self) -> Self {
        Self { scales: [self.scales[0], Scale::Log], ..self }
    }

    /// With more curves.
    pub fn with(mut self, series: impl IntoIterator<Item = Series>) -> Self {
        self.series.extend(series);
        self
    }

    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.series.iter().flat_map(|series| &series.marks)
    }

    /// No higher mark has a say in the axis.
    fn highest(&self) -> f64 {
        let heights = Vec::from_iter(self.marks().map(|mark| (mark.y.mean, mark.saturation)));
        ceiling(&heights).filter(|_| self.fits_the_sustained).unwrap_or(f64::INFINITY)
    }

    /// With the ends and scales that are given. By default y is logarithmic if it spans a wide range, and x if its
    /// values are spaced that way.
    pub(crate) fn with_axes(self, spans: [Option<Span>; 2], logarithmic: [Option<bool>; 2]) -> Self {
        let sorted = |value: fn(&Mark) -> f64, most: f64| {
            let mut values: Vec<f64> = self.marks().map(value).filter(|&value| value <= most).collect();
            values.sort_by(f64::total_cmp);
            values.dedup();
            values
        };
        let is_wide = |values: &[f64], ratio: f64| matches!(*values, [low, .., high] if low > 0.0 && high >= ratio * low);
        let (xs, ys) = (sorted(|mark| mark.x, f64::INFINITY), sorted(|mark| mark.y.mean, self.highest()));
        let is_log = |axis: usize, fits: bool| logarithmic[axis].unwrap_or(fits && spans[axis].is_none());
        let x = match is_log(0, is_wide(&xs, 16.0) && xs[xs.len() / 2] <= xs[xs.len() - 1] / 4.0) {
            true if xs.iter().all(|&x| x.fract() == 0.0 && (x as u64).is_power_of_two()) => Scale::Doubling,
            true => Scale::Log,
            false => Scale::Linear,
        };
        Self {
            scales: [x, if is_log(1, is_wide(&ys, 25.0)) { Scale::Log } else { Scale::Linear }],
            spans,
            ..self
        }
    }

    fn colour(&self, index: usize) -> RGBColor {
        colour(self.series[index].colour.unwrap_or(index))
    }

    fn plot(&self, area: &Area<'_>) -> Drawn {
        let can_show = |mark: &&Mark| self.scales[0].can_show(mark.x) && self.scales[1].can_show(mark.y.mean);
        let (all, highest) = (|| self.marks().filter(can_show), self.highest());
        let heights = all().flat_map(|mark| match mark.y {
            // Some room above the others shows that its curve goes on.
            Estimate { mean, .. } if mean > highest => [mean.min(1.2 * highest); 2],
            Estimate { mean, ci95 } => [mean, mean + ci95.unwrap_or(0.0)],
        });
        let given =
            |axis: usize| self.spans[axis].map(|span| Axis::spanning(span.low, span.high, self.scales[axis]));
        let axes = [
            given(0).unwrap_or_else(|| Axis::fitting(all().map(|mark| mark.x), self.scales[0])),
            given(1).unwrap_or_else(|| Axis::fitting(heights, self.scales[1])),
        ];
        let mut builder = ChartBuilder::on(area);
        builder.margin(8).margin_right(24).x_label_area_size(42).y_label_area_size(70);
        let mut chart = builder.build_cartesian_2d(axes[0].clone(), axes[1].clone())?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(label(&self.labels[0], 70)).y_desc(label(&self.labels[1], 46));
        mesh.bold_line_style(RGBColor(228, 231, 235)).label_style(FONT).axis_desc_style(FONT).draw()?;

        for (index, series) in self.series.iter().enumerate() {
            let marks: Vec<&Mark> = series.marks.iter().filter(can_show).collect();
            let (colour, at) = (self.colour(index), |mark: &&Mark| (mark.x, mark.y.mean));
            let (line, thin) = (colour.stroke_width(2), colour.stroke_width(1));
            if series.is_filled {
                chart
                    .draw_series([Polygon::new(marks.iter().map(at).collect::<Vec<_>>(), colour.filled())])?;
                continue;
            }
            if series.is_dashed && marks.iter().all(|mark| axes[1].has(mark.y.mean)) {
                chart.draw_series(DashedLineSeries::new(marks.iter().map(at), 7, 5, line))?;
                continue;
            }
            for pair in marks.windows(2) {
                let Some(ends) = clipped(pair, &axes) else { continue };
                match pair.iter().any(|mark| mark.saturation != NotSaturated) {
                    _ if series.is_dashed => chart.draw_series(DashedLineSeries::new(ends, 7, 5, line))?,
                    true => chart.draw_series(DashedLineSeries::new(ends, 3, 4, thin))?,
                    false => chart.draw_series(LineSeries::new(ends, line))?,
                };
            }
            for mark @ &&Mark { x, y: Estimate { mean, ci95 }, saturation } in
                marks.iter().filter(|mark| axes[0].has(mark.x) && !series.is_dashed)
            {
                if !axes[1].has(mean) {
                    let tip = if mean > axes[1].high { -5 } else { 5 };
                    let (corners, fill) = (
                        vec![(-4, -tip / 2), (0, tip), (4, -tip / 2), (-4, -tip / 2)],
                        if saturation == Saturated { WHITE } else { colour },
                    );
                    let triangle = Polygon::new(corners.clone(), fill.filled());
                    chart.draw_series([EmptyElement::at(at(mark))
                        + triangle
                        + PathElement::new(corners, thin)])?;
                    continue;
                }
                let dot = |fill: RGBColor| [fill.filled(), thin].map(|style| Circle::new(at(mark), 3, style));
                match saturation {
                    Inconclusive => _ = chart.draw_series([Cross::new(at(mark), 4, line)])?,
                    Saturated => _ = chart.draw_series(dot(WHITE))?,
                    NotSaturated if marks.len() <= MOST_DOTS => _ = chart.draw_series(dot(colour))?,
                    NotSaturated => {}
                }
                let ends = ci95.into_iter().flat_map(|half| [mean - half, mean + half]);
                chart.draw_series(ends.clone().map(|end| PathElement::new([(x, mean), (x, end)], thin)))?;
                let cap = |end| EmptyElement::at((x, end)) + PathElement::new([(-4, 0), (5, 0)], thin);
                chart.draw_series(ends.filter(|&end| axes[1].has(end)).map(cap))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Chart {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.series.iter().enumerate().filter(|(_, series)| !series.name.is_empty());
        let keys: Vec<_> = named
            .map(|(index, series)| (series.name.clone(), self.colour(index), series.is_dashed))
            .collect();
        formatter.write_str(&framed(&self.title, HEIGHT, &keys, |area| self.plot(area)))
    }
}
