//! What a scenario is made from: text or calls of the builder, and settings laid over them.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use multiplus_input::{Error, Files, quoted};

use super::parser::Parser;
use super::tree::{BUILT, Children, Id, Origin, ROOT, SETTING, Tree, Value};
use crate::description::Description;

/// What a builder was given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Built {
    pub description: Description,
    /// The key and value of each call of `set`, and the lines of each call of `fault`.
    pub keys: Vec<(String, String)>,
    pub faults: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    /// What errors call it.
    pub name: String,
    pub file: Option<PathBuf>,
    pub text: Arc<str>,
    pub built: Option<Arc<Built>>,
    pub settings: Vec<String>,
    pub files: Files,
}

impl Source {
    pub fn tree(&self) -> Result<Tree, Error> {
        let mut tree = Tree::new();
        self.fill(&mut tree).map_err(|(origin, cause)| self.error(origin, "", cause))?;
        Ok(tree)
    }

    fn fill(&self, tree: &mut Tree) -> Result<(), (Origin, String)> {
        if self.text.len() >= BUILT as usize {
            return Err((0, "this text is larger than the limit of 1 GiB".into()));
        }
        Parser::new(tree, &self.text, None).document()?;
        if let Some(built) = &self.built {
            let root = tree.graft(&serde_json::json!(built.description)).map_err(|cause| (BUILT, cause))?;
            tree.nodes[ROOT as usize] = *tree.node(root);
            let mut origins = BUILT + 1..;
            for (keys, origin) in built.faults.iter().zip(&mut origins) {
                Parser::new(tree, &format!("[[fault]]\n{keys}"), Some(origin)).document()?;
            }
            for ((key, value), origin) in built.keys.iter().zip(origins) {
                set(tree, key, value, origin).map_err(|cause| (origin, cause))?;
            }
        }
        for (setting, origin) in self.settings.iter().zip(SETTING..) {
            let (key, value) =
                setting.split_once('=').ok_or((origin, "a setting has the form KEY=VALUE".into()))?;
            set(tree, key, value, origin).map_err(|cause| (origin, cause))?;
        }
        Ok(())
    }

    /// An error in what its user wrote at `origin`, which is the value of the dotted `key`.
    pub fn error(&self, origin: Origin, key: &str, cause: impl Display) -> Error {
        match &self.built {
            _ if origin >= SETTING => {
                Error::new(format_args!("--set {}", self.settings[(origin - SETTING) as usize]), cause)
            }
            Some(built) => Error::new(built.call(origin.saturating_sub(BUILT) as usize, key), cause),
            None => Error::in_text(&self.name, &self.text, origin as usize, cause),
        }
    }
}

impl Built {
    /// The call with this `number`, or for 0, the one that gave the description its `key`.
    fn call(&self, number: usize, key: &str) -> String {
        if let Some(earlier) = number.checked_sub(1) {
            return match earlier.checked_sub(self.faults.len()).map(|place| &self.keys[place]) {
                Some((key, value)) => format!("set({key:?}, {value})"),
                None => format!("fault {earlier}"),
            };
        }
        let master = |place: &str| {
            let master = self.description.master.as_ref()?.get(place.parse::<usize>().ok()?)?;
            let io = || Some(format!("I/O processor {} of cluster {}", master.io?, master.cluster?));
            master.node.map(|node| format!("node {node}")).or_else(io)
        };
        let call = match key.split('.').collect::<Vec<_>>()[..] {
            ["master", place, "ops", op, ..] => master(place).map(|master| format!("{master}, op {op}")),
            ["master", place, ..] => master(place),
            ["fabric", "messages", place, ..] => Some(format!("message {place}")),
            [""] => Some("scenario".into()),
            _ => None,
        };
        call.unwrap_or(key.into())
    }
}

/// Gives a key such as `fault.0.bit` its value. One that is not TOML is text.
fn set(tree: &mut Tree, path: &str, value: &str, origin: Origin) -> Result<(), String> {
    let (dotted, value, mut id) = (path.replace('[', ".").replace(']', ""), value.trim(), ROOT);
    if dotted.split('.').count() > 8 || dotted.split('.').any(|key| key.trim().is_empty()) {
        return Err(format!("{} is not a key, such as `fabric.fifo_depth`", quoted(path)));
    }
    for key in dotted.split('.') {
        id = step(tree, id, key.trim(), origin)?;
    }
    // Hex data such as 0011 or 1e10 stay text, where they replace text or are given for such a key.
    let is_text =
        matches!(tree.node(id).value, Value::Text(_)) || ["data", "expect"].contains(&tree.name(id));
    let value = match Parser::new(tree, value, Some(origin)).value().map(|parsed| tree.node(parsed).value) {
        Some(Value::Whole(_) | Value::Float(_) | Value::Other(_)) if is_text => Value::Text(tree.pool(value)),
        Some(parsed) => parsed,
        None => Value::Text(tree.pool(value)),
    };
    let node = &mut tree.nodes[id as usize];
    (node.value, node.origin, node.key_origin) = (value, origin, origin);
    Ok(())
}

fn step(tree: &mut Tree, id: Id, key: &str, origin: Origin) -> Result<Id, String> {
    match tree.node(id).value {
        Value::Table(_) => {
            let (key, table) = (tree.key(key)?, tree.add(Value::Table(Children::default()), origin));
            Ok(tree.child(id, key).unwrap_or_else(|| tree.adopt(id, table, key, origin)))
        }
        Value::List(_) => key.parse().ok().and_then(|place| tree.children(id).nth(place)).ok_or_else(|| {
            format!(
                "{} must be a place in a list of {}, counted from 0",
                quoted(key),
                tree.children(id).count()
            )
        }),
        _ => Err(format!("what comes before {} is a plain value, and has no keys", quoted(key))),
    }
}
