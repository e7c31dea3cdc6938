//! A tree as TOML, so that a scenario that was built in Rust can be saved.

use std::sync::Arc;

use super::source::{Built, Source};
use super::tree::{Id, ROOT, Tree, Value};

pub(crate) fn built(built: Arc<Built>, has_programs: bool) -> String {
    let tree = Source { built: Some(built), ..Source::default() }.tree();
    let remark =
        if has_programs { "# The programs that were given in Rust are not in this file.\n" } else { "" };
    tree.map_or_else(|error| format!("# {error}\n"), |tree| remark.to_owned() + &document(&tree))
}

fn document(tree: &Tree) -> String {
    let (mut keys, mut sections) = (String::new(), String::new());
    let lines = |prefix: &str, table| {
        tree.children(table).map(|id| format!("{prefix}{}\n", entry(tree, id))).collect::<String>()
    };
    for id in tree.children(ROOT) {
        let name = tree.name(id);
        match tree.node(id).value {
            Value::Table(own) if own.last != ROOT => keys += &lines(&format!("{name}."), id),
            Value::List(_) if has_tables(tree, id) => {
                sections.extend(tree.children(id).map(|table| format!("\n[[{name}]]\n{}", lines("", table))))
            }
            _ => keys += &format!("{}\n", entry(tree, id)),
        }
    }
    keys + &sections
}

fn has_tables(tree: &Tree, list: Id) -> bool {
    tree.children(list).next().is_some_and(|first| matches!(tree.node(first).value, Value::Table(_)))
}

fn entry(tree: &Tree, id: Id) -> String {
    format!("{} = {}", tree.name(id), value(tree, id))
}

pub(crate) fn value(tree: &Tree, id: Id) -> String {
    let each = |print: fn(&Tree, Id) -> String| {
        tree.children(id).map(|child| print(tree, child)).collect::<Vec<_>>()
    };
    match tree.node(id).value {
        Value::Whole(offset) if tree.name(id).ends_with("offset") => format!("{offset:#x}"),
        Value::Whole(whole) => whole.to_string(),
        Value::Float(float) => format!("{float:?}"),
        Value::Boolean(boolean) => boolean.to_string(),
        Value::Text(text) => serde_json::Value::from(tree.text(text)).to_string(),
        Value::Other(other) => tree.text(other).into(),
        Value::List(_) if has_tables(tree, id) => format!("[\n  {},\n]", each(value).join(",\n  ")),
        Value::List(_) => format!("[{}]", each(value).join(", ")),
        Value::Table(_) => format!("{{ {} }}", each(entry).join(", ")),
    }
}
