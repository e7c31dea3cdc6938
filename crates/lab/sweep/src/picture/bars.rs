//! Horizontal bars, in groups.

use std::fmt;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Axis, Scale};
use super::frame::{Area, Drawn, FONT, LETTER, Title, colour, framed, label};
use crate::point::Estimate;
use crate::table::rounded;

const BAR: u32 = 17;
const LONGEST_NAME: usize = 34;

/// A group of bars for each name, with a bar in it for each series.
#[derive(Clone, Debug, Default)]
pub struct Bars {
    title: Title,
    unit: String,
    groups: Vec<String>,
    series: Vec<(String, Vec<Estimate>)>,
    /// The axis need not reach further.
    longest: Option<f64>,
}

impl Bars {
    /// Empty groups, whose bars will be in some `unit`.
    pub fn new(
        title: impl fmt::Display,
        unit: impl fmt::Display,
        groups: impl IntoIterator<Item = impl fmt::Display>,
    ) -> Self {
        let groups = groups.into_iter().map(|group| label(&group.to_string(), LONGEST_NAME)).collect();
        Self { title: Title::new(title, ""), unit: unit.to_string(), groups, ..Self::default() }
    }

    /// With what was run, under its title.
    pub fn of_run(mut self, run: impl fmt::Display) -> Self {
        self.title.run = run.to_string();
        self
    }

    /// With any bar that is far beyond `longest` cut off. It keeps its number.
    pub(crate) fn cut_at(self, longest: Option<f64>) -> Self {
        Self { longest, ..self }
    }

    /// Adds a value to each group; one that is not a number has no bar. An empty name has no key.
    pub fn with(
        mut self,
        name: impl fmt::Display,
        values: impl IntoIterator<Item = impl Into<Estimate>>,
    ) -> Self {
        self.series.push((name.to_string(), values.into_iter().map(Into::into).collect()));
        self
    }

    /// The height of a group and the gap after it, in bars.
    fn pitch(&self) -> f64 {
        self.series.len() as f64 + 0.6
    }

    fn plot(&self, area: &Area<'_>) -> Drawn {
        let reach = |value: &Estimate| value.mean + value.ci95.unwrap_or(0.0);
        let shown = |value: &Estimate| {
            self.longest
                .filter(|&most| value.mean > most)
                .map_or(reach(value), |most| reach(value).min(1.5 * most))
        };
        let x = Axis::fitting(self.series.iter().flat_map(|(_, values)| values).map(shown), Scale::Linear);
        let end = x.high;
        let y = Axis::bare(-self.pitch() * self.groups.len().max(1) as f64, 0.0);
        let names = LETTER * self.groups.iter().map(|name| name.chars().count() as u32).max().unwrap_or(0);
        let mut builder = ChartBuilder::on(area);
        builder.margin(4).margin_left(names + 20).margin_right(82).x_label_area_size(42);
        let mut chart = builder.build_cartesian_2d(x, y)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(label(&self.unit, 60)).bold_line_style(RGBColor(228, 231, 235));
        mesh.label_style(FONT).axis_desc_style(FONT).draw()?;

        let (corner, plot) = (area.get_base_pixel(), chart.plotting_area());
        let write = |text: &str, at: (f64, f64), gap: i32, anchor: HPos| {
            let (x, y) = plot.map_coordinate(&at);
            let style = TextStyle::from(FONT).pos(Pos::new(anchor, VPos::Center));
            area.draw_text(text, &style, (x - corner.0 + gap, y - corner.1))
        };
        for (group, name) in self.groups.iter().enumerate() {
            write(name, (0.0, -self.pitch() * (group as f64 + 0.5)), -8, HPos::Right)?;
            for (index, (_, values)) in self.series.iter().enumerate() {
                let Some(value) = values.get(group).filter(|value| value.mean.is_finite()) else { continue };
                let middle = -self.pitch() * group as f64 - 0.8 - index as f64;
                let corners = [(0.0, middle + 0.45), (value.mean, middle - 0.45)];
                plot.draw(&Rectangle::new(corners, colour(index).filled()))?;
                if let Some(half) = value.ci95 {
                    plot.draw(&PathElement::new(
                        [(value.mean - half, middle), (reach(value), middle)],
                        BLACK,
                    ))?;
                }
                let cut = if value.mean > end { "» " } else { "" };
                write(
                    &format!("{cut}{}", rounded(value.mean, 3)),
                    (reach(value).max(0.0), middle),
                    5,
                    HPos::Left,
                )?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Bars {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.series.iter().enumerate().filter(|(_, (name, _))| !name.is_empty());
        let keys: Vec<_> = named.map(|(index, (name, _))| (name.clone(), colour(index), false)).collect();
        let height = 54 + (f64::from(BAR) * self.pitch() * self.groups.len().max(1) as f64) as u32;
        formatter.write_str(&framed(&self.title, height, &keys, |area| self.plot(area)))
    }
}
