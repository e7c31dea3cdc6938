//! Columns, each a stack of parts.

use std::fmt;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Axis, Scale};
use super::frame::{Area, Drawn, FONT, LETTER, Title, colour, framed, label};

const HEIGHT: u32 = 300;
/// About the width of the plot, in pixels.
const ROOM: usize = 490;

/// A column for each name, with a part in it from each layer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stack {
    pub title: Title,
    /// Those of the axes.
    pub labels: [String; 2],
    pub columns: Vec<String>,
    /// From the bottom up, each with its name and the number of its colour.
    pub layers: Vec<(String, usize, Vec<f64>)>,
    /// The axis reaches at least this.
    pub least_top: f64,
}

impl Stack {
    /// The height of so many layers of a column.
    fn height(&self, column: usize, layers: usize) -> f64 {
        self.layers[..layers].iter().filter_map(|(.., values)| values.get(column)).sum()
    }

    /// How high its axis must reach. Parts that were rounded may add up to a little over the whole.
    pub fn top(&self) -> f64 {
        (0..self.columns.len()).map(|column| self.height(column, self.layers.len())).fold(0.0, f64::max)
            * (1.0 - 1e-3)
    }

    fn plot(&self, area: &Area<'_>) -> Drawn {
        let count = self.columns.len().max(1);
        let y = Axis::fitting([self.top(), self.least_top].into_iter(), Scale::Linear);
        let mut builder = ChartBuilder::on(area);
        builder.margin(8).margin_right(24).x_label_area_size(42).y_label_area_size(70);
        let mut chart = builder.build_cartesian_2d(Axis::bare(0.0, count as f64), y)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(label(&self.labels[0], 70)).y_desc(label(&self.labels[1], 42));
        mesh.bold_line_style(RGBColor(228, 231, 235)).label_style(FONT).axis_desc_style(FONT).draw()?;

        let names: Vec<String> = self.columns.iter().map(|name| label(name, 14)).collect();
        let widest = 14 + LETTER as usize * names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let step = (widest * count).div_ceil(ROOM).next_power_of_two();
        // Thin columns touch, or their gaps would shimmer.
        let half = if count > 64 { 0.5 } else { 0.4 };
        let (corner, plot) = (area.get_base_pixel(), chart.plotting_area());
        for (column, name) in names.iter().enumerate() {
            let middle = column as f64 + 0.5;
            for (layer, &(_, number, _)) in self.layers.iter().enumerate() {
                let [bottom, top] = [layer, layer + 1].map(|layers| self.height(column, layers));
                if top > bottom {
                    plot.draw(&Rectangle::new(
                        [(middle - half, top), (middle + half, bottom)],
                        colour(number).filled(),
                    ))?;
                }
            }
            if column % step == 0 {
                let (x, y) = plot.map_coordinate(&(middle, 0.0));
                let style = TextStyle::from(FONT).pos(Pos::new(HPos::Center, VPos::Top));
                area.draw_text(name, &style, (x - corner.0, y - corner.1 + 9))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Stack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.layers.iter().filter(|(name, ..)| !name.is_empty());
        let keys: Vec<_> = named.map(|(name, number, _)| (name.clone(), colour(*number), false)).collect();
        formatter.write_str(&framed(&self.title, HEIGHT, &keys, |area| self.plot(area)))
    }
}
