//! What the user says about a dump, by flags or in a map file.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use multiplus_check::Rule;
use multiplus_check::pins::Terms;
use multiplus_fabric::MAX_DEPTH;
use multiplus_input::Error;
use multiplus_interface::MAX_RECEIVE_SLOTS;
use multiplus_route::MAX_PORTS;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::blocks::BlockKind;
use crate::rules::Referee;
use crate::wording::{candidates, quoted};

/// The size of the largest map file.
pub const MAX_MAP_BYTES: usize = 1 << 20;

enum Kind {
    Name,
    Choice(&'static [&'static str]),
    Number(RangeInclusive<u64>),
}

const BLOCKS: &[&str] = &["switch", "fabric", "arbiter", "interface"];
/// The keys of a design's file that say what to build, and so nothing about a dump.
const BUILD_KEYS: [&str; 5] = ["sources", "top", "include", "parameters", "reset_cycles"];
const FLAG: Kind = Kind::Choice(&["true", "false"]);
/// Far beyond any simulation, and small enough that sums of delays cannot overflow.
const CYCLES: Kind = Kind::Number(1..=1 << 40);

/// Each key, its values, and the blocks that it applies to.
const KEYS: [(&str, Kind, &[&str]); 21] = [
    ("block", Kind::Choice(BLOCKS), BLOCKS),
    ("scope", Kind::Name, BLOCKS),
    ("clock", Kind::Name, BLOCKS),
    ("reset", Kind::Name, BLOCKS),
    ("reset_active", Kind::Choice(&["high", "low"]), BLOCKS),
    ("no_reset", FLAG, BLOCKS),
    ("async_reset", FLAG, BLOCKS),
    ("inputs_with_edge", FLAG, BLOCKS),
    ("require_idle", FLAG, BLOCKS),
    ("rules", FLAG, BLOCKS),
    ("patience", Kind::Number(1..=100_000), BLOCKS),
    ("overtakes", Kind::Number(0..=100), &["switch"]),
    ("context", Kind::Number(0..=100), BLOCKS),
    ("fifo_depth", Kind::Number(1..=MAX_DEPTH as u64), &["switch", "fabric"]),
    ("ports", Kind::Number(2..=MAX_PORTS as u64), &["fabric"]),
    ("clusters", Kind::Number(1..=128), &["interface"]),
    ("timeout", CYCLES, &["interface"]),
    ("retry_wait", CYCLES, &["interface"]),
    ("watchdog", CYCLES, &["interface"]),
    ("receive_slots", Kind::Number(1..=MAX_RECEIVE_SLOTS as u64), &["interface"]),
    ("when_full", Kind::Choice(&["drop", "stall"]), &["interface"]),
];

/// A value, and the flag or line that gave it.
#[derive(Clone, Debug)]
pub(crate) struct Given {
    pub text: String,
    pub place: String,
}

impl Given {
    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(&self.place, cause)
    }
}

/// Which block a dump holds, where, and under what names. A later word overrides an earlier one.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    settings: BTreeMap<&'static str, Given>,
    pub(crate) signals: BTreeMap<String, Given>,
    waived: Vec<(Rule, Given)>,
}

impl Setup {
    /// Sets a key of the map file, such as `block` or `fifo_depth`. Errors name it as a flag.
    ///
    /// # Errors
    /// If there is no such key, or it cannot have that value.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        self.insert(key, Given { text: value.into(), place: format!("--{}", key.replace('_', "-")) })
    }

    /// Lets the block break the rule called `name`.
    ///
    /// # Errors
    /// If there is no such rule.
    pub fn waive(&mut self, name: &str) -> Result<(), Error> {
        self.insert_waiver(Given { text: name.into(), place: "--waive".into() })
    }

    fn insert_waiver(&mut self, given: Given) -> Result<(), Error> {
        let Some(&rule) = Rule::all().iter().find(|rule| rule.name() == given.text) else {
            let rules = candidates(&given.text, Rule::all().iter().map(|rule| rule.name()));
            return Err(given.error(format_args!("{} is not a rule; they are {rules}", quoted(&given.text))));
        };
        self.waived.retain(|(other, _)| *other != rule);
        self.waived.push((rule, given));
        Ok(())
    }

    /// The terms on which the block is judged.
    pub fn terms(&self) -> Terms {
        let mut terms = Terms::default();
        terms.patience = self.number("patience").unwrap_or(terms.patience);
        terms.overtakes = self.number("overtakes").map_or(terms.overtakes, |messages| messages as u32);
        terms.waived = self.waived.iter().map(|&(rule, _)| rule).collect();
        terms
    }

    /// A referee on those terms, of a block that violations call `scope`.
    ///
    /// # Errors
    /// If such a block cannot be let off a rule that is waived.
    pub fn referee(&self, kind: BlockKind, scope: &str) -> Result<Referee, Error> {
        let place = self.waived.first().map_or("--waive", |(_, given)| &given.place);
        Referee::new(kind, scope, self.terms()).map_err(|cause| Error::new(place, cause))
    }

    /// Says what the dump calls one of the block's ports.
    pub fn signal(&mut self, port: &str, name: &str) {
        self.insert_signal(port, Given { text: name.into(), place: format!("--signal {port}") });
    }

    /// Takes the keys of a map file called `name`.
    ///
    /// # Errors
    /// If it is too long, is not TOML, or has a key or value that [`Setup::set`] would refuse.
    pub fn read_map(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        if bytes.len() > MAX_MAP_BYTES {
            return Err(Error::new(name, "is longer than the limit of 1 MiB for a map file"));
        }
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let newlines: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let place = |offset| format!("{name}:{}", 1 + newlines.partition_point(|&at| at < offset));
        if let Some(at) = text.find('\u{fffd}').filter(|_| is_malformed) {
            return Err(Error::new(place(at), format_args!("is not {} text", encoding.name())));
        }
        let root = DeTable::parse(&text).map_err(|error| {
            let place = place(error.span().map_or(0, |span| span.start));
            Error::new(place, format_args!("not TOML: {}", error.message()))
        })?;
        let given = |value: &Spanned<DeValue<'_>>| {
            let place = place(value.span().start);
            let text = match value.get_ref() {
                DeValue::String(text) => text.to_string(),
                DeValue::Boolean(flag) => flag.to_string(),
                DeValue::Integer(number) => u64::from_str_radix(number.as_str(), number.radix())
                    .map_or_else(|_| number.to_string(), |number| number.to_string()),
                _ => return Err(Error::new(place, "expected a string, a whole number, true or false")),
            };
            Ok(Given { text, place })
        };
        for (key, value) in root.get_ref() {
            match (&**key.get_ref(), value.get_ref()) {
                ("signals", DeValue::Table(signals)) => {
                    for (port, value) in signals {
                        self.insert_signal(port.get_ref(), given(value)?);
                    }
                }
                ("waive", DeValue::Array(rules)) => {
                    rules.iter().try_for_each(|rule| self.insert_waiver(given(rule)?))?
                }
                ("waive", _) => self.insert_waiver(given(value)?)?,
                (key, _) if BUILD_KEYS.contains(&key) => {}
                (key, _) => {
                    // A misspelt key is the likelier fault, so it is named before the shape of its value.
                    let unshaped = |error| Given { text: String::new(), place: Error::place(&error).into() };
                    let is_known = KEYS.iter().any(|(known, ..)| *known == key);
                    self.insert(
                        key,
                        if is_known { given(value)? } else { given(value).unwrap_or_else(unshaped) },
                    )?;
                }
            }
        }
        Ok(())
    }

    fn insert_signal(&mut self, port: &str, given: Given) {
        match port {
            "clk" | "clock" => self.settings.insert("clock", given),
            "rst" | "reset" => {
                self.settings.remove("no_reset");
                self.settings.insert("reset", given)
            }
            _ => self.signals.insert(port.into(), given),
        };
    }

    fn insert(&mut self, key: &str, given: Given) -> Result<(), Error> {
        let Some((key, kind, _)) = KEYS.iter().find(|(known, ..)| *known == key) else {
            let keys =
                candidates(key, KEYS.iter().map(|(known, ..)| *known).chain(BUILD_KEYS).chain(["waive"]));
            let key = quoted(key);
            return Err(
                given.error(format_args!("{key} is not a key. Ports go under [signals]; keys are {keys}"))
            );
        };
        let text = quoted(&given.text);
        match kind {
            Kind::Choice(choices) if !choices.contains(&given.text.as_str()) => {
                return Err(given.error(format_args!("{text} is not one of {}", choices.join(", "))));
            }
            Kind::Number(range) if !given.text.parse().is_ok_and(|number| range.contains(&number)) => {
                let (least, most) = (range.start(), range.end());
                return Err(given.error(format_args!("{text} is not a number from {least} to {most}")));
            }
            _ => {}
        }
        if *key == "reset" {
            self.settings.remove("no_reset");
        }
        self.settings.insert(key, given);
        Ok(())
    }

    /// The block, if one is named and every setting applies to it.
    pub(crate) fn block(&self) -> Result<&str, Error> {
        let block =
            self.text("block").ok_or(Error::new("--block", "give switch, fabric, arbiter or interface"))?;
        let mut foreign = KEYS.iter().filter(|(.., blocks)| !blocks.contains(&block));
        match foreign.find_map(|(key, ..)| Some((key, self.get(key)?))) {
            Some((key, given)) => Err(given.error(format_args!("the {block} has no `{key}`"))),
            None => Ok(block),
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Given> {
        self.settings.get(key)
    }

    /// The value of a key, if it is set.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key).map(|given| given.text.as_str())
    }

    /// The same, as a number.
    pub fn number(&self, key: &str) -> Option<u64> {
        self.text(key)?.parse().ok()
    }

    pub(crate) fn flag(&self, key: &str) -> bool {
        self.text(key) == Some("true")
    }

    pub(crate) fn requires_idle(&self) -> bool {
        self.text("require_idle") != Some("false")
    }
}
