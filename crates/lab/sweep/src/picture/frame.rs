//! What all pictures share: their size, letters, colours, title and keys.

use std::fmt::Display;

use plotters::coord::Shift;
use plotters::prelude::*;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Two charts fit side by side on a page.
pub(super) const WIDTH: u32 = 600;
const TITLE_HEIGHT: u32 = 30;
/// The height of a line that says what was run.
pub(super) const RUN_ROW: u32 = 16;
const LEGEND_ROW: u32 = 19;
/// plotters divides a font's size by 1.24 to give pixels.
pub(super) const FONT: (&str, f64) = ("sans-serif", 15.0);
/// The width of one of its letters, on the generous side.
pub(super) const LETTER: u32 = 7;

/// Okabe and Ito's colours, which most colour-blind readers can tell apart, and four more.
const COLOURS: [RGBColor; 11] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(30, 30, 30),
    RGBColor(130, 80, 30),
    RGBColor(140, 140, 140),
    RGBColor(110, 60, 170),
    RGBColor(190, 190, 40),
];

pub(super) fn colour(index: usize) -> RGBColor {
    COLOURS[index % COLOURS.len()]
}

/// A label on one line, cut to so many letters.
pub(super) fn label(text: &str, most: usize) -> String {
    let text = text.replace(char::is_control, "\u{fffd}");
    if text.chars().count() <= most { text } else { text.chars().take(most - 1).chain(['…']).collect() }
}

/// What a picture shows, and of what run, so that it can stand alone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Title {
    pub what: String,
    pub run: String,
}

impl Title {
    pub fn new(what: impl Display, run: impl Display) -> Self {
        Self { what: what.to_string(), run: run.to_string() }
    }

    /// What was run, in a few lines that fit.
    pub(super) fn lines(&self) -> Vec<String> {
        const MOST_LINES: usize = 3;
        const LETTERS: usize = ((WIDTH - 24) / LETTER) as usize;
        let mut lines: Vec<String> = Vec::new();
        for clause in self.run.split_inclusive([',', ';']) {
            let is_last = lines.len() == MOST_LINES;
            match lines.last_mut() {
                Some(line) if is_last || line.chars().count() + clause.chars().count() <= LETTERS => {
                    *line += clause
                }
                _ => lines.push(clause.trim_start().into()),
            }
        }
        lines.iter().map(|line| label(line, LETTERS)).collect()
    }
}

/// A key's name, its colour, and whether its line is dashed.
pub(super) type Key = (String, RGBColor, bool);

/// A picture with its title above and its keys below; `plot` draws what is between them.
pub(super) fn framed(
    title: &Title,
    height: u32,
    keys: &[Key],
    plot: impl FnOnce(&Area<'_>) -> Drawn,
) -> String {
    let names: Vec<String> = keys.iter().map(|(name, ..)| label(name, 76)).collect();
    let key_width = 44 + LETTER * names.iter().map(|name| name.chars().count() as u32).max().unwrap_or(0);
    let columns = ((WIDTH - 20) / key_width).max(1);
    let lines = title.lines();
    let top = TITLE_HEIGHT + RUN_ROW * lines.len() as u32;
    let size = (WIDTH, top + height + LEGEND_ROW * (keys.len() as u32).div_ceil(columns) + 4);
    let mut svg = String::new();
    let draw = |root: Area<'_>| -> Drawn {
        root.fill(&WHITE)?;
        let bold = ("sans-serif", 18.0, FontStyle::Bold).into_font();
        root.draw(&Text::new(label(&title.what, 68), (12, 8), bold))?;
        for (line, y) in lines.iter().zip((TITLE_HEIGHT as i32 - 2..).step_by(RUN_ROW as usize)) {
            root.draw(&Text::new(line.as_str(), (12, y), FONT.into_font().color(&RGBColor(87, 96, 106))))?;
        }
        plot(&root.margin(top, size.1 - top - height, 0, 0))?;
        for (place, (name, &(_, colour, is_dashed))) in (0..).zip(names.iter().zip(keys)) {
            let x = (20 + place % columns * key_width) as i32;
            let y = (top + height + place / columns * LEGEND_ROW) as i32;
            for &(from, to) in if is_dashed { &[(0, 9), (15, 24)][..] } else { &[(0, 24)] } {
                root.draw(&PathElement::new([(x + from, y + 8), (x + to, y + 8)], colour.stroke_width(3)))?;
            }
            root.draw(&Text::new(name.as_str(), (x + 30, y + 3), FONT))?;
        }
        root.present()
    };
    draw(SVGBackend::with_string(&mut svg, size).into_drawing_area()).expect("a string takes any drawing");
    svg
}
