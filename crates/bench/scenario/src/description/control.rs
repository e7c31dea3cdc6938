//! The `[[force]]` and `[[memory]]` tables.

use std::fmt;

use multiplus_rtl::Cycle;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::values::{Hex, MAX_CYCLE, Whole, choices, must_be};

/// A wire of a link or a bus that is held at a value.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Force {
    /// Its name, as `multiplus signals` lists it.
    pub signal: String,
    /// What it is held at.
    pub value: Level,
    /// Its first cycle. Default: 0.
    pub from: Option<Whole<0, { MAX_CYCLE - 1 }>>,
    /// The cycle after its last. Default: it lasts for good.
    pub until: Option<Cycle>,
}

/// What a signal is held at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Level {
    /// The levels of its wires.
    Number(u64),
    /// The name of a state or a status.
    Name(String),
}

impl From<u64> for Level {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Level {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number @ ..10) => write!(formatter, "{number}"),
            Self::Number(number) => write!(formatter, "{number:#x}"),
            Self::Name(name) => formatter.write_str(name),
        }
    }
}

impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let level = match Value::deserialize(from)? {
            Value::String(name) => Some(Self::Name(name)),
            Value::Bool(is_high) => Some(Self::Number(is_high.into())),
            other => other.as_u64().map(Self::Number),
        };
        level.ok_or_else(|| must_be("a whole number that is not negative, or a state's name in quotes"))
    }
}

/// What a node's memory holds when the run begins.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    /// Whose memory.
    pub node: usize,
    /// Where the first byte goes. Default: 0.
    pub offset: Option<usize>,
    /// The bytes.
    pub data: Option<Hex>,
    /// A file of them, relative to the scenario, in place of `data`.
    pub file: Option<String>,
    /// What the file is. Default: by its ending.
    pub format: Option<ImageFormat>,
    /// The bytes in each word of a `$readmemh` file. Default: as many as its words have digits for.
    pub word_bytes: Option<Whole<1, 128>>,
}

choices! {
    /// A file of a memory's bytes.
    ImageFormat { Binary, Readmemh }
}
