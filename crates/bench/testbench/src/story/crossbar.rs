//! A message's way through a programmed crossbar.

use std::collections::HashSet;

use multiplus_crossbar::{Config, Member, PATHS};
use multiplus_wave::Group;

use super::Story;

impl Story {
    /// Its request up the buses, the commands down, and its packets. Which paths it is given
    /// depends on the traffic, so all three are shown.
    pub(super) fn tell_circuit(
        &mut self,
        config: Config,
        from: usize,
        to: usize,
        told: &mut HashSet<String>,
    ) {
        let (top, start) = (config.level_between(from, to), self.groups.len());
        let block = |member: Member, part: &str| format!("fabric.{member}{part}");
        let title = |story: &mut Self, what: String| {
            story.groups.push(Group {
                title: format!("{from} to {to}: {what}"),
                signals: Vec::new(),
                fold: None,
            });
        };
        let paths = |story: &mut Self, block: &str, signals: &[&str]| {
            (0..PATHS).for_each(|path| story.add(block, &format!("path_{path}."), signals));
        };
        title(self, format!("node {from} asks and sends"));
        self.add(&block(Member::node(from), ""), "", &["state"]);
        paths(self, &block(Member::node(from), ""), &["state"]);
        for level in 1..=top {
            let crossbar = config.above(from, level);
            title(self, format!("level {level}, crossbar {}", crossbar.index));
            self.add(&block(crossbar, ".bus"), "", &["state", "request_from", "request_to"]);
            self.add(&block(crossbar, ".manager"), "", &["waiting", "command", "command_from"]);
            paths(self, &block(crossbar, ".up"), if level < top { &["data"] } else { &[] });
        }
        for level in (1..top).rev() {
            let crossbar = config.above(to, level);
            title(self, format!("level {level}, crossbar {}", crossbar.index));
            self.add(&block(crossbar, ".manager"), "", &["waiting", "command", "command_from"]);
        }
        title(self, format!("node {to} receives"));
        let (crossbar, place) = config.parent(Member::node(to));
        self.add(&block(crossbar, ".manager"), &format!("member_{place}."), &["busy"]);
        paths(self, &block(Member::node(to), ""), &["data"]);
        // Where circuits meet, what they share is shown once.
        self.groups[start..]
            .iter_mut()
            .for_each(|group| group.signals.retain(|signal| told.insert(signal.clone())));
    }
}
