//! A scenario as plain data: a struct for each table, and a field for each key. The comments here
//! are also the schema's descriptions.

mod application;
mod control;
mod fault;
mod hardware;
mod op;
mod property;
mod traffic;
pub(crate) mod values;

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::{
    application::*, control::*, fault::*, hardware::*, op::*, property::*, traffic::*, values::*,
};

/// A Multiplus scenario: a machine if it has a `[machine]` table, and otherwise a bare fabric.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// The seed of traffic, waits, jitter and bit errors. Default: 1.
    pub seed: Option<Whole<0, { u64::MAX }>>,
    /// Reaching this cycle fails the run. Default: no limit, unless there is a poll or a program.
    pub max_cycles: Option<Whole<1, MAX_CYCLE>>,
    /// The machine's size.
    pub machine: Option<Machine>,
    /// The bare fabric, or both networks of a machine.
    pub fabric: Option<Fabric>,
    /// A machine's buses.
    pub bus: Option<Bus>,
    /// A machine's network interfaces.
    pub interface: Option<Interface>,
    /// The masters that have a list of ops.
    pub master: Option<Vec<Master>>,
    /// A program that comes with the model.
    pub application: Option<Application>,
    /// Messages for a bare fabric, or accesses for every master that has no program.
    pub traffic: Option<Traffic>,
    /// Up to 1,024 faults.
    pub fault: Option<Vec<Fault>>,
    /// Up to 1,024 wires that are held at a value.
    pub force: Option<Vec<Force>>,
    /// What memories hold at the start. A later table goes over an earlier one.
    pub memory: Option<Vec<Memory>>,
    /// Properties that must hold from every cycle.
    pub assert: Option<Vec<Property>>,
    /// Properties whose matches are counted.
    pub cover: Option<Vec<Property>>,
    /// How the run must end.
    pub expect: Option<Expect>,
}

/// How the run must end.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Expect {
    /// The run passes only if it ends by breaking this rule or assertion.
    pub violation: Option<String>,
    /// The run passes only if it deadlocks.
    pub deadlock: Option<bool>,
    /// Values that labelled reads must not all give.
    pub forbid: Option<Vec<BTreeMap<String, Hex>>>,
}

/// The JSON schema of a scenario whose `expect.violation` is one of `rules`, unless it has assertions.
pub(crate) fn schema(rules: &[&str]) -> String {
    let settings = schemars::generate::SchemaSettings::draft07().with_transform(as_in_toml);
    let mut schema = settings.into_generator().into_root_schema_for::<Description>().to_value();
    schema["title"] = "Multiplus scenario".into();
    schema["if"] = json!({ "required": ["assert"] });
    schema["else"] =
        json!({ "properties": { "expect": { "properties": { "violation": { "enum": rules } } } } });
    schema["definitions"]["Expect"]["properties"]["violation"]["examples"] = rules.into();
    format!("{schema:#}")
}

/// TOML has no null, and in a scenario a single value stands for a list of one.
fn as_in_toml(schema: &mut Schema) {
    schemars::transform::transform_subschemas(&mut as_in_toml, schema);
    for key in ["type", "anyOf"] {
        if let Some(Value::Array(options)) = schema.get_mut(key) {
            options.retain(|option| option != "null" && option["type"] != "null");
        }
    }
    if let Some(item) = schema.remove("items") {
        schema.remove("type");
        schema.insert("anyOf".into(), json!([{ "type": "array", "items": item }, item]));
    }
}
