//! The axes that a user chooses.

use std::str::FromStr;

/// The ends of an axis, written as `LOW:HIGH`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl FromStr for Span {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let end = |end: &str| {
            end.trim().parse().ok().filter(|&end: &f64| end == 0.0 || (1e-12..=1e15).contains(&end))
        };
        let span =
            text.split_once(':').and_then(|(low, high)| Some(Self { low: end(low)?, high: end(high)? }));
        // Ticks have four digits.
        span.filter(|span| span.high > 1.01 * span.low)
            .ok_or("a range is LOW:HIGH, from 0 to 1e15, with HIGH over 1% above LOW")
    }
}

/// What a sweep's plots show. By default they choose for themselves.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plotting {
    /// The varied key, or the column of results.csv, that lies along the bottom.
    pub x: Option<String>,
    /// Columns that each get a plot, before the usual ones.
    pub y: Vec<String>,
    /// The ends of x, and of y. What is chosen for y is for the plots of `y`, or if there are none, of the mean latency.
    pub spans: [Option<Span>; 2],
    /// Whether x and y are logarithmic.
    pub logarithmic: [Option<bool>; 2],
}
