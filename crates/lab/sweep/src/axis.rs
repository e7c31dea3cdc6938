//! A key that varies, and its values.

use multiplus_testbench::Error;
use serde::{Deserialize, Serialize};

pub(crate) const MOST_POINTS: usize = 100_000;

/// A key, and its values as they are written in a setting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Axis {
    pub key: String,
    pub values: Vec<String>,
}

/// A key in the one spelling, of those that scenarios accept, that results use.
pub(crate) fn normal_key(key: &str) -> String {
    let key = key.to_lowercase().replace('-', "_").replace('[', ".").replace(']', "");
    key.split('.').map(str::trim).collect::<Vec<_>>().join(".")
}

impl Axis {
    /// Reads `KEY=VALUES`, where commas part values and ranges.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let error = |cause: String| Error::new(format_args!("--vary {text}"), cause);
        let (key, list) = text
            .split_once('=')
            .ok_or_else(|| error("the form is KEY=A,B,C or KEY=FIRST:LAST:STEP".into()))?;
        let mut values: Vec<String> = Vec::new();
        for item in items(list).into_iter().map(str::trim) {
            match item.split(':').map(Decimal::parse).collect::<Option<Vec<_>>>() {
                _ if item.is_empty() => return Err(error("a value is empty".into())),
                Some(parts) if parts.len() > 1 => values.extend(range(&parts).map_err(error)?),
                _ => values.extend(geometric(item).transpose().map_err(error)?.unwrap_or(vec![item.into()])),
            }
            if values.len() > MOST_POINTS {
                return Err(error(too_many()));
            }
        }
        let mut seen = std::collections::HashSet::new();
        match values.iter().find(|value| !seen.insert(*value)) {
            Some(twice) => Err(error(format!("it has the value {twice} twice"))),
            None => Ok(Self { key: normal_key(key), values }),
        }
    }

    /// Its values, if all are numbers.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        self.values.iter().map(|value| value.parse().ok().filter(|number: &f64| number.is_finite())).collect()
    }
}

pub(crate) fn too_many() -> String {
    format!("a sweep has at most {MOST_POINTS} points")
}

/// Splits at the commas that are outside brackets and quotes.
fn items(list: &str) -> Vec<&str> {
    let (mut depth, mut quote) = (0_usize, None);
    let parts = list.split(|letter| {
        match (quote, letter) {
            (Some(open), _) => quote = quote.filter(|_| letter != open),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        letter == ',' && depth == 0 && quote.is_none()
    });
    parts.collect()
}

/// A number in units of 10⁻¹⁸, so that steps of 0.05 add up exactly.
#[derive(Clone, Copy, Debug)]
struct Decimal(i128);

impl Decimal {
    const PLACES: i32 = 18;
    const ONE: i128 = 10_i128.pow(Self::PLACES as u32);

    fn parse(text: &str) -> Option<Self> {
        let (digits, exponent) = text.trim().split_once(['e', 'E']).unwrap_or((text.trim(), "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let shift =
            Self::PLACES + i32::from(exponent.parse::<i8>().ok()?) - i32::try_from(fraction.len()).ok()?;
        let units = format!("{whole}{fraction}")
            .parse::<i128>()
            .ok()?
            .checked_mul(10_i128.checked_pow(shift.try_into().ok()?)?)?;
        (units.abs() < i128::MAX / 4).then_some(Self(units))
    }

    fn text(self) -> String {
        let (sign, units) = (if self.0 < 0 { "-" } else { "" }, self.0.abs());
        let text = format!("{sign}{}.{:018}", units / Self::ONE, units % Self::ONE);
        text.trim_end_matches('0').trim_end_matches('.').into()
    }
}

fn range(parts: &[Decimal]) -> Result<Vec<String>, String> {
    let (first, last, step) = match *parts {
        [Decimal(first), Decimal(last)] if first % Decimal::ONE == 0 && last % Decimal::ONE == 0 => {
            (first, last, Decimal::ONE)
        }
        [Decimal(first), Decimal(last), Decimal(step)] => (first, last, step),
        _ => return Err("a range has the form FIRST:LAST:STEP; only whole numbers need no step".into()),
    };
    if step == 0 || (last - first).signum() * step.signum() < 0 {
        return Err("the step of FIRST:LAST:STEP never leads from the first value to the last".into());
    }
    match (last - first) / step {
        0 if first != last => Err("the step is larger than the range; the form is FIRST:LAST:STEP".into()),
        steps if steps >= MOST_POINTS as i128 => Err(too_many()),
        steps => Ok((0..=steps).map(|taken| Decimal(first + taken * step).text()).collect()),
    }
}

/// The values of `FIRST:LAST:xFACTOR`, if the item has that form.
fn geometric(item: &str) -> Option<Result<Vec<String>, String>> {
    let (ends, factor) = item.rsplit_once(":x").or(item.rsplit_once(":*"))?;
    let (first, last) = ends.split_once(':')?;
    let (Decimal(first), Decimal(last)) = (Decimal::parse(first)?, Decimal::parse(last)?);
    let factor = factor.parse::<i128>().ok().filter(|&factor| factor > 1 && 0 < first && first <= last);
    let Some(factor) = factor else {
        return Some(Err(
            "FIRST:LAST:xFACTOR must rise from above zero, by a whole factor of 2 or more".into()
        ));
    };
    let all = std::iter::successors(Some(first), |value| value.checked_mul(factor));
    Some(Ok(all.take_while(|&value| value <= last).map(|value| Decimal(value).text()).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(list: &str) -> Result<String, String> {
        Axis::parse(&format!("key={list}"))
            .map(|axis| axis.values.join(" "))
            .map_err(|error| error.to_string())
    }

    #[test]
    fn ranges_are_exact_and_include_their_end() {
        for (list, expected) in [
            ("0.05:0.6:0.05", "0.05 0.1 0.15 0.2 0.25 0.3 0.35 0.4 0.45 0.5 0.55 0.6"),
            ("0.1:0.35:.1", "0.1 0.2 0.3"),
            ("1:3, 10, 100:80:-10", "1 2 3 10 100 90 80"),
            ("1e-4:3e-4:1e-4", "0.0001 0.0002 0.0003"),
            ("2:20:x2", "2 4 8 16"),
            ("5:5:1", "5"),
            ("[4,12],{ a = 1, b = 2 },'x,y',c:d", "[4,12] { a = 1, b = 2 } 'x,y' c:d"),
        ] {
            assert_eq!(values(list).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn a_range_that_cannot_be_meant_is_refused() {
        for (list, cause) in [
            ("", "is empty"),
            ("1,,2", "is empty"),
            ("1,2,1", "1 twice"),
            ("0:1:0", "never leads"),
            ("1:0:0.1", "never leads"),
            ("0.1:0.5", "only whole numbers"),
            ("1:2:3:4", "FIRST:LAST:STEP"),
            ("0.1:0.2:0.6", "larger than the range"),
            ("0:1:1e-12", "at most"),
            ("0:8:x2", "above zero"),
        ] {
            assert!(values(list).is_err_and(|error| error.contains(cause)), "{list}: {:?}", values(list));
        }
    }
}
