//! An n-cube, with each link coloured by a share of time.

use std::fmt::{self, Display, Formatter};

use multiplus_route::{Cube, Link, SwitchId};

use super::frame::{RUN_ROW, Title, WIDTH};
use crate::page::escaped;

/// A larger network is drawn as bands of lines, since its links could not be told apart.
const MOST_PORTS_DRAWN: usize = 256;
const BANDS: usize = 128;
const LEFT: f64 = 46.0;
const RIGHT: f64 = WIDTH as f64 - 46.0;
const TOP: f64 = 98.0;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shade {
    Use,
    Stall,
}

impl Shade {
    /// From pale to dark as `level` goes from 0 to 1, so that it also reads without colour.
    fn colour(self, level: f64) -> String {
        let stops: [[f64; 3]; 4] = match self {
            Self::Use => [[228., 231., 235.], [133., 200., 222.], [33., 113., 181.], [8., 29., 88.]],
            Self::Stall => [[228., 231., 235.], [253., 196., 110.], [230., 85., 30.], [110., 0., 20.]],
        };
        let place = level.clamp(0.0, 1.0) * 3.0;
        let below = (place as usize).min(2);
        let mixed = |channel: usize| {
            let (from, to) = (stops[below][channel], stops[below + 1][channel]);
            (from + (to - from) * (place - below as f64)) as u8
        };
        format!("#{:02x}{:02x}{:02x}", mixed(0), mixed(1), mixed(2))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CubePicture {
    pub title: Title,
    pub cube: Cube,
    pub shade: Shade,
    /// By [`Cube::link_number`].
    pub shares: Vec<f64>,
    /// The share that gets the darkest colour.
    pub scale: f64,
}

fn text(out: &mut Formatter<'_>, (x, y): (f64, f64), anchor: &str, words: impl Display) -> fmt::Result {
    writeln!(out, "<text x=\"{x:.1}\" y=\"{:.1}\" text-anchor=\"{anchor}\">{words}</text>", y + 4.0)
}

impl CubePicture {
    fn height(&self) -> f64 {
        (self.cube.ports() as f64 * 36.0).min(if self.cube.ports() < 64 { 520.0 } else { 768.0 })
    }

    fn stage_x(&self, stage: usize) -> f64 {
        let (stages, lead) = (self.cube.stages() as f64, 0.5);
        match self.cube.ports() > MOST_PORTS_DRAWN {
            true => LEFT + (RIGHT - LEFT) * (stage + 1) as f64 / (stages + 1.0),
            false => LEFT + (RIGHT - LEFT) * (stage as f64 + lead) / (stages + lead),
        }
    }

    fn row_y(&self, row: usize) -> f64 {
        TOP + self.height() * (row as f64 + 0.5) / self.cube.ports() as f64
    }

    /// Half the size of a switch.
    fn radius(&self) -> f64 {
        (self.height() / self.cube.ports() as f64 * 0.75).min(26.0)
    }

    /// Where a link meets a switch: on its left if `side` is -1, and on its right if 1.
    fn pin(&self, (switch, port): (SwitchId, usize), side: f64) -> (f64, f64) {
        (
            self.stage_x(switch.stage) + side * self.radius().min(13.0) * 0.8,
            self.row_y(2 * switch.index + port),
        )
    }

    fn draw_links(&self, out: &mut Formatter<'_>, scale: f64) -> fmt::Result {
        let (cube, thickest) = (self.cube, self.radius().clamp(3.0, 7.0));
        let mut order: Vec<usize> = (0..cube.links()).collect();
        order.sort_by(|&a, &b| self.shares[a].total_cmp(&self.shares[b]));
        for number in order {
            let link = Link { level: number / cube.ports(), line: number % cube.ports() };
            let (x1, y1) = link.sender().map_or((LEFT, self.row_y(link.line)), |end| self.pin(end, 1.0));
            let is_last = link.level == cube.stages();
            let (x2, y2) =
                if is_last { (RIGHT, self.row_y(link.line)) } else { self.pin(link.receiver(), -1.0) };
            let (share, level) = (self.shares[number], self.shares[number] / scale);
            writeln!(
                out,
                "<path d=\"M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}\" stroke=\"{}\" stroke-width=\"{:.1}\"><title>{link}: {:.1}%</title></path>",
                self.shade.colour(level),
                thickest * (0.25 + 0.6 * level),
                100.0 * share
            )?;
        }
        for number in 0..cube.switches() {
            let switch = SwitchId { stage: number / (cube.ports() / 2), index: number % (cube.ports() / 2) };
            let ((left, upper), (right, lower)) = (self.pin((switch, 0), -1.0), self.pin((switch, 1), 1.0));
            let rim = (lower - upper) * 0.3;
            writeln!(
                out,
                "<rect x=\"{left:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{:.1}\" rx=\"1.5\" fill=\"#fff\" stroke=\"#6e7781\"><title>{switch}</title></rect>",
                upper - rim,
                right - left,
                lower - upper + 2.0 * rim
            )?;
        }
        Ok(())
    }

    fn draw_bands(&self, out: &mut Formatter<'_>, scale: f64) -> fmt::Result {
        let (lines, levels) = (self.cube.ports() / BANDS, self.cube.stages() + 1);
        let (width, height) = ((RIGHT - LEFT) / levels as f64, self.height() / BANDS as f64);
        for (number, band) in self.shares.chunks(lines).enumerate() {
            let (level, row, most) =
                (number / BANDS, number % BANDS, band.iter().copied().fold(0.0, f64::max));
            writeln!(
                out,
                "<rect x=\"{:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{height}\" fill=\"{}\"><title>level {level} lines {} to {}: up to {:.1}%</title></rect>",
                LEFT + width * level as f64 + 1.0,
                TOP + height * row as f64,
                width - 2.0,
                self.shade.colour(most / scale),
                row * lines,
                (row + 1) * lines - 1,
                100.0 * most
            )?;
        }
        text(out, (WIDTH as f64 - 12.0, 44.0), "end", format_args!("each band: the most of {lines} lines"))
    }

    fn draw_labels(&self, out: &mut Formatter<'_>, scale: f64) -> fmt::Result {
        for step in 0..40 {
            let colour = self.shade.colour(f64::from(step) / 39.0);
            writeln!(
                out,
                "<rect x=\"{}\" y=\"38\" width=\"5.5\" height=\"12\" fill=\"{colour}\"/>",
                40 + 5 * step
            )?;
        }
        text(out, (35.0, 44.0), "end", "0%")?;
        text(out, (246.0, 44.0), "start", format_args!("{}% of cycles", 100.0 * scale))?;
        text(out, (LEFT - 6.0, TOP - 12.0), "end", "from")?;
        text(out, (RIGHT + 6.0, TOP - 12.0), "start", "to")?;
        text(out, (WIDTH as f64 / 2.0, TOP - 28.0), "middle", "stage")?;
        (0..self.cube.stages())
            .try_for_each(|stage| text(out, (self.stage_x(stage), TOP - 12.0), "middle", stage))?;
        let ports = self.cube.ports();
        for port in (0..ports).step_by(if ports <= 32 { 1 } else { ports / 16 }) {
            text(out, (LEFT - 6.0, self.row_y(port)), "end", port)?;
            text(out, (RIGHT + 6.0, self.row_y(port)), "start", port)?;
        }
        Ok(())
    }
}

impl Display for CubePicture {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (lines, scale) = (self.title.lines(), self.scale);
        let drop = f64::from(RUN_ROW) * lines.len() as f64;
        let height = drop + TOP + self.height() + 10.0;
        writeln!(
            out,
            "<svg width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" xmlns=\"http://www.w3.org/2000/svg\" \
             font-family=\"sans-serif\" font-size=\"12\" stroke-linecap=\"round\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
             <text x=\"12\" y=\"20\" font-size=\"14.5\" font-weight=\"bold\">{}</text>",
            escaped(&self.title.what)
        )?;
        for (line, y) in lines.iter().zip((37..).step_by(RUN_ROW as usize)) {
            writeln!(out, "<text x=\"12\" y=\"{y}\" fill=\"#57606a\">{}</text>", escaped(line))?;
        }
        writeln!(out, "<g transform=\"translate(0 {drop})\">")?;
        if self.cube.ports() > MOST_PORTS_DRAWN {
            self.draw_bands(out, scale)?
        } else {
            self.draw_links(out, scale)?
        }
        self.draw_labels(out, scale)?;
        writeln!(out, "</g>\n</svg>")
    }
}
