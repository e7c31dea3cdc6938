//! A dump's times, and their unit.

use std::fmt::{self, Display};

/// From 10⁻²¹ s upwards.
const UNITS: [&str; 8] = ["zs", "as", "fs", "ps", "ns", "us", "ms", "s"];
const DECIMALS: usize = 18;
const ONE: u128 = 10_u128.pow(DECIMALS as u32);

/// Fewer than 2⁶⁴ ticks, in fixed point. Migen's times have decimals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(u128);

/// A tick, as a number of one of [`UNITS`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timescale(Option<(u32, usize)>);

#[inline]
fn whole_number(digits: &[u8]) -> Option<u64> {
    let append = |number: u64, &digit: &u8| {
        number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
    };
    digits.iter().try_fold(0, append)
}

/// A number in fixed point, without needless decimals.
fn decimal(whole: u128, fraction: u128) -> String {
    format!("{whole}.{fraction:0DECIMALS$}").trim_end_matches('0').trim_end_matches('.').into()
}

impl Time {
    pub fn of(ticks: u64) -> Self {
        Self(u128::from(ticks) * ONE)
    }

    #[inline]
    pub fn parse(text: &[u8]) -> Option<Self> {
        let mut parts = text.splitn(2, |&byte| byte == b'.');
        let whole = Self::of(whole_number(parts.next().filter(|digits| !digits.is_empty())?)?);
        let Some(decimals) = parts.next() else { return Some(whole) };
        let missing = DECIMALS.checked_sub(decimals.len())?;
        Some(Self(whole.0 + u128::from(whole_number(decimals)?) * 10_u128.pow(missing as u32)))
    }

    /// Rounded down.
    pub fn ticks(self) -> u64 {
        (self.0 / ONE) as u64
    }
}

/// As a VCD writes it.
impl Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "#{}", decimal(self.0 / ONE, self.0 % ONE))
    }
}

impl Timescale {
    /// Takes `1ns`, `0.001fs`, and a bare `1`, which says nothing.
    pub fn parse(text: &str) -> Option<Self> {
        let Some(letter) = text.find(char::is_alphabetic) else {
            return matches!(text, "" | "1").then_some(Self(None));
        };
        let (number, unit) = text.split_at(letter);
        let mut unit = UNITS.iter().position(|known| known.eq_ignore_ascii_case(unit))?;
        let Time(mut number) = Time::parse(number.as_bytes()).filter(|number| number.0 > 0)?;
        while number % ONE != 0 {
            (number, unit) = (number.checked_mul(1000)?, unit.checked_sub(1)?);
        }
        Some(Self(Some(((number / ONE).try_into().ok()?, unit))))
    }

    /// A tick of `10^exponent` seconds.
    pub fn power_of_ten(exponent: i8) -> Self {
        let steps =
            u32::try_from(i32::from(exponent) + 21).ok().filter(|steps| steps / 3 < UNITS.len() as u32);
        Self(steps.map(|steps| (10_u32.pow(steps % 3), steps as usize / 3)))
    }

    /// A time, in the largest unit that adds no decimals.
    pub fn show(self, time: Time) -> String {
        let Some((number, mut unit)) = self.0 else { return time.to_string() };
        let fraction = time.0 % ONE * u128::from(number);
        let (mut whole, fraction) = (time.0 / ONE * u128::from(number) + fraction / ONE, fraction % ONE);
        while fraction == 0 && whole != 0 && whole % 1000 == 0 && unit + 1 < UNITS.len() {
            (whole, unit) = (whole / 1000, unit + 1);
        }
        format!("{} {}", decimal(whole, fraction), UNITS[unit])
    }
}

/// As a header declares it.
impl Display for Timescale {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .map_or(Ok(()), |(number, unit)| writeln!(formatter, "$timescale {number} {} $end", UNITS[unit]))
    }
}
