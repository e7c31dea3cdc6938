//! The check of an op.

use multiplus_message::{Address, MAX_BURST};

use crate::action::{Action, OpKind, SIZES, Step, is_size};
use crate::description::{Hex, MAX_CYCLE, Op, OpName, Status};
use crate::reading::place::{Checked, Place};

const MOST_LABELS: usize = 256;

/// Its `label` is added to `labels`.
pub(super) fn step(op: &Op, at: Place<'_>, labels: &mut Vec<String>) -> Checked<Step> {
    let (kind, own_keys): (_, &[&str]) = match op.op {
        OpName::Read => (OpKind::Read, &["expect", "label"]),
        OpName::Fetch => (OpKind::Fetch, &["expect", "label"]),
        OpName::Write => (OpKind::Write, &["data"]),
        OpName::Poll => (OpKind::Poll, &["until"]),
        OpName::Dma => (OpKind::Dma, &["to_node", "to_offset"]),
        OpName::Wait => {
            at.only("a wait", &["op", "cycles", "up_to"], &["op"])?;
            let cycles = at.need("cycles", op.cycles)?.0;
            return Ok(Step::Wait(
                cycles,
                at.bounded("up_to", op.up_to, cycles..=MAX_CYCLE)?.unwrap_or(cycles),
            ));
        }
    };
    let keys = [&["op", "node", "offset", "size", "status"], own_keys].concat();
    at.only(format_args!("a {}", kind.name()), &keys, &["op"])?;
    let address = Address::new(at.need("node", op.node)?.0 as usize, op.offset.unwrap_or_default().0 as u32);
    let mut action =
        Action { status: op.status.unwrap_or(Status::Ok).outcome(), ..Action::new(kind, address, 0) };
    if !matches!(op.status, None | Some(Status::Ok | Status::Any)) {
        at.without(&["expect"], &["status"], "a read that fails has no data")?;
    }
    action.label = op.label.as_ref().map(|word| label(word, at.key("label"), labels)).transpose()?;
    match kind {
        OpKind::Dma => {
            action.target = Address::new(
                at.need("to_node", op.to_node)?.0 as usize,
                op.to_offset.unwrap_or_default().0 as u32,
            );
            action.size = at.key("size").within(at.need("size", op.size)?, 0..=u32::MAX as usize)?;
        }
        OpKind::Write => burst(&mut action, op, at, "data", Some(at.need("data", op.data.as_ref())?))?,
        OpKind::Poll => burst(&mut action, op, at, "until", Some(at.need("until", op.until.as_ref())?))?,
        OpKind::Read | OpKind::Fetch => burst(&mut action, op, at, "expect", op.expect.as_ref())?,
    }
    Ok(Step::Act(action))
}

/// Takes the size, and the `data` of a `key`, of a single access, which must be one that the bus can make.
fn burst(action: &mut Action, op: &Op, at: Place<'_>, key: &str, data: Option<&Hex>) -> Checked<()> {
    if op.size.is_some_and(|size| !is_size(size)) {
        return Err(at.key("size").must_be(SIZES));
    }
    let size = at.need("size", data.map(|data| data.0.len()).or(op.size))?;
    if let Some(Hex(bytes)) = data {
        let refuse = |why: String| Err(at.key(key).error(format_args!("these data have {size} bytes{why}")));
        match op.size {
            _ if !is_size(size) => return refuse(format!("; an access has {SIZES}")),
            Some(stated) if stated != size => return refuse(format!(", but `size` is {stated}")),
            _ => action.data.insert([0; MAX_BURST])[..size].copy_from_slice(bytes),
        }
    }
    action.size = size;
    match action.address.offset() {
        _ if action.address.aligned(size) == action.address => Ok(()),
        offset => Err(at.key("offset").error(format_args!(
            "misaligned access: offset {offset:#x} is not a multiple of the size, {size}"
        ))),
    }
}

fn label(word: &str, at: Place<'_>, labels: &mut Vec<String>) -> Checked<usize> {
    let label = word.to_lowercase();
    if label.is_empty() || !label.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
        return Err(at.must_be("a word of letters, digits and `_`"));
    }
    if labels.contains(&label) || labels.len() == MOST_LABELS {
        return Err(at.error(format_args!("labels must differ, and a scenario has at most {MOST_LABELS}")));
    }
    labels.push(label);
    Ok(labels.len() - 1)
}
