//! An axis that fits its values, with round ticks.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::table::rounded;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Scale {
    #[default]
    Linear,
    /// Logarithmic, with ticks at powers of ten.
    Log,
    /// Logarithmic, with ticks at powers of two.
    Doubling,
}

impl Scale {
    pub fn can_show(self, value: f64) -> bool {
        value.is_finite() && (self == Self::Linear || value > 0.0)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Axis {
    scale: Scale,
    pub low: f64,
    pub high: f64,
    ticks: Vec<f64>,
}

impl Axis {
    /// A linear axis always shows zero.
    pub fn fitting(values: impl Iterator<Item = f64>, scale: Scale) -> Self {
        let shown = values.filter(|&value| scale.can_show(value));
        let ends = shown.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = ends.unwrap_or((1.0, 1.0));
        let ticks = match scale {
            Scale::Linear => {
                even_ticks(low.min(0.0), if high == 0.0 && low == 0.0 { 1.0 } else { high.max(0.0) })
            }
            Scale::Log if high / low < 300.0 => log_ticks(low, high, 10.0, &[1.0, 2.0, 5.0]),
            Scale::Log => {
                let round = log_ticks(low, high, 10.0, &[1.0, 2.0, 5.0]);
                let (low, high) = (round[0], round[round.len() - 1]);
                let decades =
                    log_ticks(low, high, 10.0, &[1.0]).into_iter().filter(|tick| (low..=high).contains(tick));
                return Self { scale, low, high, ticks: decades.collect() };
            }
            Scale::Doubling => log_ticks(low, high, 2.0, &[1.0]),
        };
        let (low, high) = (ticks[0], ticks[ticks.len() - 1]);
        Self { scale, low, high, ticks: ticks.iter().copied().step_by(ticks.len().div_ceil(11)).collect() }
    }

    /// From just `low` to `high`, with the round ticks between them.
    pub fn spanning(low: f64, high: f64, scale: Scale) -> Self {
        let within = |ticks: Vec<f64>| {
            Vec::from_iter(
                ticks.into_iter().filter(|&tick| low * (1.0 - 1e-9) <= tick && tick <= high * (1.0 + 1e-9)),
            )
        };
        let ticks =
            (scale != Scale::Linear).then(|| within(Self::fitting([low, high].into_iter(), scale).ticks));
        Self {
            scale,
            low,
            high,
            ticks: ticks.filter(|ticks| ticks.len() > 1).unwrap_or_else(|| within(even_ticks(low, high))),
        }
    }

    /// The value that lies a share of the way from one to another, as they are drawn.
    pub fn between(&self, [from, to]: [f64; 2], share: f64) -> f64 {
        if self.scale == Scale::Linear {
            from + share * (to - from)
        } else {
            from * libm::pow(to / from, share)
        }
    }

    /// The share of the way from one value to another at which the axis ends, if the second is beyond it.
    pub fn exit(&self, [from, to]: [f64; 2]) -> f64 {
        let (end, place) = (to.clamp(self.low, self.high), |value| self.place(value));
        if end == to { 1.0 } else { (place(end) - place(from)) / (place(to) - place(from)) }
    }

    pub fn has(&self, value: f64) -> bool {
        let slack = 1e-9 * (self.high - self.low);
        (self.low - slack..=self.high + slack).contains(&value)
    }

    fn place(&self, value: f64) -> f64 {
        if self.scale == Scale::Linear { value } else { libm::log(value) }
    }

    /// From `low` to `high`, with no tick.
    pub fn bare(low: f64, high: f64) -> Self {
        Self { scale: Scale::Linear, low, high, ticks: Vec::new() }
    }
}

fn even_ticks(low: f64, high: f64) -> Vec<f64> {
    let decade = libm::pow(10.0, libm::floor(libm::log10((high - low) / 8.0)));
    let steps = [1.0, 2.0, 5.0].map(|factor| factor * decade);
    let step = steps.into_iter().find(|step| (high - low) / step <= 8.0).unwrap_or(10.0 * decade);
    let (first, last) = (libm::floor(low / step) as i64, libm::ceil(high / step - 1e-9) as i64);
    (first..=last).map(|tick| tick as f64 * step).collect()
}

fn log_ticks(low: f64, high: f64, base: f64, factors: &[f64]) -> Vec<f64> {
    let power = |value: f64| libm::floor(libm::log2(value) / libm::log2(base)) as i32;
    let powers = (power(low) - 1..=power(high) + 2).map(|power| libm::pow(base, power.into()));
    let all: Vec<f64> = powers.flat_map(|power| factors.iter().map(move |factor| factor * power)).collect();
    let first = all.partition_point(|&tick| tick <= low) - 1;
    all[first..=all.partition_point(|&tick| tick < high).max(first + 1)].to_vec()
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        let place = |value: f64| self.place(value);
        let share = (place(value.clamp(self.low, self.high)) - place(self.low))
            / (place(self.high) - place(self.low));
        start + libm::round(share * f64::from(end - start)) as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.clone() }
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, &value: &f64) -> String {
        let units: &[(f64, &str)] = match self.scale {
            Scale::Doubling => &[(1_048_576.0, "Mi"), (1024.0, "Ki")],
            _ if self.high >= 1e5 => &[(1e9, "G"), (1e6, "M"), (1e3, "k")],
            _ => &[],
        };
        let is_used = |&&(unit, _): &&(f64, &str)| value.abs() >= unit && self.high > 4096.0;
        let (unit, suffix) = units.iter().find(is_used).unwrap_or(&(1.0, ""));
        rounded(value / unit, 4) + suffix
    }
}
