//! A scenario's keys and values, in 32 bytes each. A map for each table would take twenty times that.

use std::iter::successors;

use rustc_hash::FxHashMap;

/// A node's place in its tree.
pub(crate) type Id = u32;
/// It is no node's child, so it also ends a chain.
pub(crate) const ROOT: Id = 0;
/// A scenario has about a hundred keys and 256 labels. The limit keeps every search short.
const MOST_KEYS: usize = 1024;

/// Where a key or value was given: at a byte of the text, or from [`BUILT`] or [`SETTING`] on, by
/// the edit with that number.
pub(crate) type Origin = u32;
pub(crate) const BUILT: Origin = 1 << 30;
pub(crate) const SETTING: Origin = 1 << 31;

#[derive(Clone, Copy)]
pub(crate) enum Value {
    Whole(u64),
    Float(f64),
    Boolean(bool),
    Text(Pooled),
    /// A date, or a number that is negative or beyond every range.
    Other(Pooled),
    List(Children),
    Table(Children),
}

#[derive(Clone, Copy)]
pub(crate) struct Pooled(u32, u32);

#[derive(Clone, Copy, Default)]
pub(crate) struct Children {
    first: Id,
    pub last: Id,
    pub made: Made,
}

/// How a table or list was made, which decides what may add to it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Made {
    /// On the way to a deeper one.
    #[default]
    InPassing,
    ByDottedKey,
    ByHeader,
    Inline,
}

impl Children {
    pub fn none(made: Made) -> Self {
        Self { made, ..Self::default() }
    }
}

/// A key's numbers: in lower case with `_` for `-`, and as it was spelt.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Key(u16, u16);

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub key: Key,
    pub key_origin: Origin,
    pub origin: Origin,
    next: Id,
    pub value: Value,
}

pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    names: Vec<String>,
    keys: FxHashMap<String, Key>,
    pool: String,
}

impl Tree {
    pub fn new() -> Self {
        let mut tree = Self {
            nodes: Vec::new(),
            names: vec![String::new()],
            keys: FxHashMap::default(),
            pool: String::new(),
        };
        tree.add(Value::Table(Children::default()), 0);
        tree
    }

    pub fn node(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn key(&mut self, spelling: &str) -> Result<Key, String> {
        match self.keys.get(spelling) {
            Some(&key) => return Ok(key),
            None if self.keys.len() == MOST_KEYS => {
                return Err(format!("there are over {MOST_KEYS} different keys"));
            }
            None => {}
        }
        let name = spelling.trim().to_lowercase().replace('-', "_");
        let known = self.names.iter().position(|known| *known == name).unwrap_or(self.names.len());
        self.names.push(name);
        Ok(*self.keys.entry(spelling.into()).or_insert(Key(known as u16, self.names.len() as u16 - 1)))
    }

    /// A node's key; empty for an item of a list.
    pub fn name(&self, id: Id) -> &str {
        &self.names[usize::from(self.node(id).key.0)]
    }

    pub fn pool(&mut self, text: &str) -> Pooled {
        self.pool.push_str(text);
        Pooled((self.pool.len() - text.len()) as u32, self.pool.len() as u32)
    }

    pub fn text(&self, Pooled(start, end): Pooled) -> &str {
        &self.pool[start as usize..end as usize]
    }

    /// A node that has no parent yet.
    pub fn add(&mut self, value: Value, origin: Origin) -> Id {
        self.nodes.push(Node { key: Key::default(), key_origin: origin, origin, next: ROOT, value });
        self.nodes.len() as Id - 1
    }

    pub fn adopt(&mut self, parent: Id, child: Id, key: Key, key_origin: Origin) -> Id {
        self.nodes[child as usize] = Node { key, key_origin, next: ROOT, ..*self.node(child) };
        if let Value::List(children) | Value::Table(children) = &mut self.nodes[parent as usize].value {
            match std::mem::replace(&mut children.last, child) {
                ROOT => children.first = child,
                last => self.nodes[last as usize].next = child,
            }
        }
        child
    }

    /// Takes a key out of its table.
    pub fn remove(&mut self, child: Id) {
        let table =
            self.path(ROOT, child).and_then(|path| path.into_iter().nth_back(1)).map_or(ROOT, |(id, _)| id);
        let others: Vec<Id> = self.children(table).filter(|&other| other != child).collect();
        self.nodes[table as usize].value = Value::Table(Children::default());
        others
            .into_iter()
            .for_each(|id| _ = self.adopt(table, id, self.node(id).key, self.node(id).key_origin));
    }

    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        let first =
            if let Value::List(own) | Value::Table(own) = self.node(id).value { own.first } else { ROOT };
        successors(Some(first), |&id| Some(self.node(id).next)).take_while(|&id| id != ROOT)
    }

    /// The child that has this key, in any spelling.
    pub fn child(&self, table: Id, key: Key) -> Option<Id> {
        self.children(table).find(|&child| self.node(child).key.0 == key.0)
    }

    /// The nodes on the way down from `from` to `to`, each with its place among its siblings.
    pub fn path(&self, from: Id, to: Id) -> Option<Vec<(Id, usize)>> {
        let through = |(place, child)| Some([vec![(child, place)], self.path(child, to)?].concat());
        if from == to { Some(Vec::new()) } else { self.children(from).enumerate().find_map(through) }
    }

    /// A node's name as a setting has it, such as `master.0.node`.
    pub fn dotted(&self, id: Id) -> String {
        let step = |(id, place): (Id, usize)| {
            if self.name(id).is_empty() { place.to_string() } else { self.name(id).into() }
        };
        self.path(ROOT, id).into_iter().flatten().map(step).collect::<Vec<_>>().join(".")
    }

    /// Adds a value that was given in Rust. A null is a key that is left out.
    pub fn graft(&mut self, given: &serde_json::Value) -> Result<Id, String> {
        use serde_json::Value as Json;
        let value = match given {
            Json::Bool(boolean) => Value::Boolean(*boolean),
            Json::String(text) => Value::Text(self.pool(text)),
            Json::Array(_) => Value::List(Children::none(Made::ByHeader)),
            Json::Object(_) => Value::Table(Children::default()),
            number => number.as_u64().map_or(Value::Float(number.as_f64().unwrap_or(f64::NAN)), Value::Whole),
        };
        let (id, items) =
            (self.add(value, BUILT), given.as_array().into_iter().flatten().map(|item| ("", item)));
        let entries = given.as_object().into_iter().flatten().map(|(key, item)| (key.as_str(), item));
        for (key, item) in items.chain(entries.filter(|(_, item)| !item.is_null())) {
            let (key, child) = (self.key(key)?, self.graft(item)?);
            self.adopt(id, child, key, BUILT);
        }
        Ok(id)
    }
}
