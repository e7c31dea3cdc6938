//! Assertions and covers.

use std::sync::Arc;

use multiplus_input::quoted;
use multiplus_property::{Kind, Statement, Wording};

use crate::description::Property;
use crate::reading::place::{Checked, Place};

const MOST_PROPERTIES: usize = 1024;

/// Checks the `[[assert]]` and the `[[cover]]` tables of a `root`, and adds them to `all`.
pub(crate) fn add_statements(
    all: &mut Vec<Statement>,
    tables: [&Option<Vec<Property>>; 2],
    root: Place<'_>,
) -> Checked<()> {
    let source = Arc::new(root.source.clone());
    for ((kind, key), tables) in [(Kind::Assert, "assert"), (Kind::Cover, "cover")].into_iter().zip(tables) {
        for (table, at) in tables.iter().flatten().zip(root.key(key).items()) {
            if all.len() == MOST_PROPERTIES {
                return Err(at.error(format_args!("there are at most {MOST_PROPERTIES} properties")));
            }
            let locate = at.locator(&["property", "name", "each", "only_with"], source.clone());
            let Property { name, each, only_with, property } = table.clone();
            let new = Statement::new(Wording { kind, name, each, only_with, property }, locate)?;
            let own = new.signal_name();
            if let Some(other) = all.iter().find(|other| other.signal_name() == own) {
                return Err(at.key("name").error(format_args!(
                    "there is a property called {} already, and names must differ in their letters or digits",
                    quoted(&other.wording().name)
                )));
            }
            all.push(new);
        }
    }
    Ok(())
}
