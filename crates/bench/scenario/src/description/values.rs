//! The values that keys have. Each says once what it may be, for both the reader and the schema.

use std::borrow::Cow;

use multiplus_rtl::Cycle;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Error, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The greatest cycle number or delay that a scenario may name: over a year at 25 MHz.
pub const MAX_CYCLE: Cycle = 1_000_000_000_000_000;

/// Enums whose variants a scenario names in lower case, with `-` between words.
macro_rules! choices {
    ($($(#[$doc:meta])+ $name:ident { $($variant:ident),+ })+) => {$(
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        #[allow(missing_docs)]
        pub enum $name { $($variant),+ }
    )+};
}
pub(super) use choices;

/// A whole number from `LEAST` to `MOST`. One beyond them is refused when its scenario is read or built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(inline, description = "", extend("minimum" = LEAST, "maximum" = MOST))]
pub struct Whole<const LEAST: u64, const MOST: u64>(pub u64);

/// A number from `LEAST` to `MOST`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(inline, description = "", extend("minimum" = LEAST, "maximum" = MOST))]
pub struct Number<const LEAST: u32, const MOST: u32>(pub f64);

/// Bytes, written as pairs of hex digits. Spaces and `_` may come between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hex(pub Vec<u8>);

pub(super) fn must_be<E: Error>(expected: &str) -> E {
    E::invalid_type(Unexpected::Unit, &expected)
}

impl<'de, const LEAST: u64, const MOST: u64> Deserialize<'de> for Whole<LEAST, MOST> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let whole = u64::deserialize(from).ok().filter(|whole| (LEAST..=MOST).contains(whole));
        whole.map(Self).ok_or_else(|| must_be(&format!("a whole number from {LEAST} to {MOST}")))
    }
}

impl<'de, const LEAST: u32, const MOST: u32> Deserialize<'de> for Number<LEAST, MOST> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let number =
            f64::deserialize(from).ok().filter(|number| (LEAST.into()..=MOST.into()).contains(number));
        number.map(Self).ok_or_else(|| must_be(&format!("a number from {LEAST} to {MOST}")))
    }
}

impl std::str::FromStr for Hex {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (text, mut bytes) = (text.trim(), Vec::new());
        for group in
            text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text).split([' ', '_', '\t', '\n'])
        {
            let digits: Result<Vec<u32>, char> =
                group.chars().map(|letter| letter.to_digit(16).ok_or(letter)).collect();
            let digits = digits.map_err(|letter| format!("has {letter:?}, which is not a hex digit"))?;
            let (pairs, []) = digits.as_chunks::<2>() else {
                return Err("has an odd number of hex digits; a byte takes two".into());
            };
            bytes.extend(pairs.iter().map(|[high, low]| (high << 4 | low) as u8));
        }
        Ok(Self(bytes))
    }
}

impl<'de> Deserialize<'de> for Hex {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let text = String::deserialize(from).map_err(|_| must_be("hex bytes in quotes, such as \"00ff\""))?;
        text.parse().map_err(Error::custom)
    }
}

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&crate::action::hex(&self.0))
    }
}

impl JsonSchema for Hex {
    fn schema_name() -> Cow<'static, str> {
        "Hex".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "pattern": r"^\s*(0[xX])?([0-9a-fA-F]{2}|[_\s])*$" })
    }
}
