//! A story's groups of signals, and how they are written down.

use std::collections::HashSet;
use std::ops::Range;

use multiplus_check::Names;
use multiplus_machine::MasterId;
use multiplus_message::Address;
use multiplus_route::Link;
use multiplus_rtl::{Cycle, Design};
use multiplus_testbench::{OpKind, Testbench};
use multiplus_wave::{Group, Selection, SelectionError};

/// How many accesses or messages, with different paths, a story follows.
const THREADS: usize = 4;
/// A path of more stages than this fits on a screen only if the buses are told briefly.
pub(super) const ROOMY_STAGES: usize = 3;

/// What the first thread follows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lead {
    Op(MasterId, OpKind, Address),
    Message { from: usize, to: usize },
    Run,
}

/// The signals that tell a scenario's story.
#[derive(Clone, Debug, Default)]
pub struct Story {
    pub(super) groups: Vec<Group>,
    /// The blocks that those signals belong to.
    pub(super) blocks: HashSet<String>,
    /// Those of the signals that are raw wires, and so are folded away below the rest.
    wires: HashSet<String>,
    threads: Vec<String>,
    pub(super) lead: Option<Lead>,
}

impl Story {
    /// Its groups of signals, top to bottom.
    pub fn groups(&self) -> Vec<Group> {
        let (mut groups, mut raw) = (self.groups.clone(), Vec::new());
        for Group { title, signals, .. } in groups.iter_mut().filter(|group| group.fold.is_none()) {
            let signals = signals.extract_if(.., |signal| self.wires.contains(signal)).collect();
            raw.push(Group { title: title.clone(), signals, fold: Some(Group::WIRES.into()) });
        }
        groups.into_iter().chain(raw).filter(|group| !group.signals.is_empty()).collect()
    }

    /// The same story, with some signals at the top. Their blocks are traced.
    pub fn led_by(mut self, title: String, signals: Vec<String>) -> Self {
        self.include(&signals);
        signals.iter().for_each(|signal| _ = self.wires.remove(signal));
        self.groups.iter_mut().for_each(|group| group.signals.retain(|signal| !signals.contains(signal)));
        self.groups.insert(0, Group { title, signals, fold: None });
        self
    }

    /// Has the blocks of these signals traced.
    pub(super) fn include(&mut self, signals: &[String]) {
        let scopes =
            signals.iter().flat_map(|name| name.match_indices('.').map(|(dot, _)| name[..dot].to_owned()));
        self.blocks.extend(scopes);
    }

    /// What it follows.
    pub fn subject(&self) -> String {
        match (&self.threads[..], self.blocks.is_empty()) {
            ([], true) => "the way of an idle run".into(),
            ([], false) => "show in its view".into(),
            (threads, _) => format!("the way from {}", threads.join(", ")),
        }
    }

    /// The cycles that the op or message of its first thread took, if such a one ends in this cycle.
    #[inline]
    pub fn lead_cycles(&self, bench: &Testbench) -> Option<Range<Cycle>> {
        let ops = bench.completions().iter().map(|op| (Lead::Op(op.master, op.op, op.target), op.start));
        let messages =
            bench.deliveries().iter().map(|one| (Lead::Message { from: one.from, to: one.to }, one.injected));
        let run = bench.is_done().then_some((Lead::Run, 0));
        let (_, start) = ops.chain(messages).chain(run).find(|(lead, _)| Some(*lead) == self.lead)?;
        Some(start..bench.cycle() + 1)
    }

    /// The same story, and below it the first instance of each of a testbench's properties. All but a few are folded.
    pub fn with_properties(mut self, bench: &Testbench) -> Self {
        let all = bench.checker().into_iter().flat_map(|checker| checker.first_signals());
        for (place, (name, signals)) in all.enumerate() {
            self.include(&signals);
            let fold = (place >= THREADS).then(|| "More properties".into());
            self.groups.push(Group { title: format!("Property: {name}"), signals, fold });
        }
        self
    }

    /// Every signal of the blocks in the story, but the deep slots of FIFOs.
    pub fn selection(&self, design: &dyn Design) -> Result<Selection, SelectionError> {
        let is_deep = |name: &str| {
            name.rsplit_once(".fifo_")
                .is_some_and(|(_, slot)| slot.parse().is_ok_and(|slot: usize| slot >= 4))
        };
        Selection::choose(
            design,
            |path| {
                path == "testbench"
                    || self.blocks.contains(path.strip_prefix("properties.").unwrap_or(path))
                    || self.blocks.contains(path)
            },
            |name| !is_deep(name),
        )
    }

    /// Begins a group.
    pub(super) fn title(&mut self, title: String) {
        self.groups.push(Group { title, signals: Vec::new(), fold: None });
    }

    /// Begins a group of an access. Those of later threads are folded away.
    pub(super) fn open(&mut self, title: String) {
        let fold = self.threads.iter().skip(1).last().map(|thread| format!("Also {thread}"));
        self.groups.push(Group { title, signals: Vec::new(), fold });
    }

    pub(super) fn add(&mut self, block: &str, prefix: &str, signals: &[&str]) {
        self.blocks.insert(block.into());
        if let Some(group) = self.groups.last_mut() {
            group.signals.extend(signals.iter().map(|signal| format!("{block}.{prefix}{signal}")));
        }
    }

    /// The same for raw wires.
    pub(super) fn add_wires(&mut self, block: &str, prefix: &str, signals: &[&str]) {
        self.add(block, prefix, signals);
        self.wires.extend(signals.iter().map(|signal| format!("{block}.{prefix}{signal}")));
    }

    /// One end of a link: these of its signals, and the rest of its wires as raw ones.
    pub(super) fn add_link(&mut self, block: &str, port: &str, shown: &[&str]) {
        let raw = Vec::from_iter(["valid", "data", "ready"].into_iter().filter(|wire| !shown.contains(wire)));
        self.add(block, &format!("{port}_"), shown);
        self.add_wires(block, &format!("{port}_"), &raw);
    }

    /// A link as it is sent and as it is received, as far as its ends have signals.
    pub(super) fn add_ends(&mut self, names: Names, link: Link) {
        let has_interface = names.machine.is_some_and(|(_, clusters)| link.line < clusters);
        match link.sender() {
            Some((_, port)) => {
                self.add(&names.sender(link), &format!("out_{port}_"), &["field", "data", "ready"])
            }
            None if has_interface => self.add(&names.sender(link), "tx_", &["field", "data", "ready"]),
            None => {}
        }
        if link.level < names.cube.stages() {
            self.add(
                &names.receiver(link),
                &format!("in_{}_", link.receiver().1),
                &["valid", "data", "message"],
            );
        } else if has_interface {
            self.add(&names.receiver(link), "rx_", &["valid", "data", "message"]);
        }
    }

    /// Begins a thread, unless there are enough or it has been told.
    pub(super) fn begin(&mut self, thread: String, lead: Lead) -> bool {
        let is_new = self.threads.len() < THREADS && !self.threads.contains(&thread);
        self.threads.extend(is_new.then_some(thread));
        self.lead.get_or_insert(lead);
        is_new
    }
}
