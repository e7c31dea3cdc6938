//! An `[[assert]]` or `[[cover]]` table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An assertion or a cover.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Property {
    /// What reports call it.
    pub name: String,
    /// A glob of scopes. Each has an instance, in which names are relative to it.
    pub each: Option<String>,
    /// A glob of scopes. Hardware that has none of them goes without this property.
    pub only_with: Option<String>,
    /// Its text, in a subset of SystemVerilog's concurrent assertions.
    pub property: String,
}
