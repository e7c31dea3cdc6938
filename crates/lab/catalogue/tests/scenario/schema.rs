use multiplus_scenario::Builtin;
use serde_json::Value;

use crate::Scenario;

fn schema() -> Value {
    serde_json::from_str(&Scenario::schema()).unwrap()
}

fn validator() -> impl Fn(&str) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:scenario", schema()).unwrap();
    let index = compiler.compile("urn:scenario", &mut schemas).unwrap();
    move |text| schemas.validate(&toml::from_str(text).unwrap(), index).map_err(|error| format!("{error:#}"))
}

#[test]
fn every_built_in_scenario_fits_the_schema() {
    let validate = validator();
    Builtin::all()
        .iter()
        .for_each(|builtin| assert_eq!(validate(builtin.text()), Ok(()), "{}", builtin.name()));
}

#[test]
fn the_schema_and_the_reader_agree() {
    let validate = validator();
    for (keys, is_good) in [
        ("traffic = { sizes = 8, think = [1, 2] }", true),
        ("traffic = { load = 0.001, warmup = 'auto' }", true),
        ("traffic = { load = 0.001, warmup = 12 }", true),
        ("master = { node = 0, ops = { op = 'write', node = 1, data = '0x00_ff' } }", true),
        ("master = { node = 0, ops = { op = 'write', node = 1, data = '0ff' } }", false),
        ("master = { node = 0, ops = { op = 'raed' } }", false),
        ("master = { node = 0 }", false),
        ("traffic = { load = 0.001, warmup = 'never' }", false),
        ("traffic.load = 1.5", false),
        ("sead = 1", false),
        ("bus.watchdog = 31", false),
        ("fabric.switching = 'worm'", false),
        ("expect.violation = 'farming'", false),
    ] {
        let text = format!("machine.clusters = 2\n{keys}");
        assert_eq!([validate(&text).is_ok(), Scenario::from_toml(&text).is_ok()], [is_good; 2], "{keys}");
    }
}

#[test]
fn every_key_has_a_description() {
    let schema = schema();
    let tables = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    let keys: Vec<_> = tables.filter_map(|table| table["properties"].as_object()).flatten().collect();
    assert!(keys.len() > 100, "{}", keys.len());
    keys.iter().for_each(|(name, key)| {
        assert!(key["description"].as_str().is_some_and(|text| text.len() > 5), "{name}")
    });
}
