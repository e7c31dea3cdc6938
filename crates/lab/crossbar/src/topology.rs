//! A crossbar in the place of a bare fabric's n-cube.

use multiplus_check::Checked;
use multiplus_rtl::{Cycle, Design};
use multiplus_scenario::plan::{Carrier, Hindrance, Leg, Outline, Topology};
use multiplus_scenario::traffic::Message;

use crate::monitor::{CircuitWatch, Sample};
use crate::{Config, Crossbar, Member, PATHS};

impl Topology for Config {
    fn outline(&self) -> Outline {
        let (switches, stages) = (self.crossbars(), self.levels());
        let [crossbars, levels] = [switches, stages].map(|count| if count == 1 { "" } else { "s" });
        let summary = format!("{switches} programmed crossbar{crossbars} in {stages} level{levels}");
        Outline { name: "crossbar", switches, stages, summary }
    }

    fn build(&self) -> Box<dyn Carrier> {
        let (crossbar, sample, watch) = (Crossbar::new(*self), Sample::new(*self), CircuitWatch::new(*self));
        Box::new(Watched { crossbar, sample, watch })
    }

    /// Its request up the buses, the commands down, and its packets. Which paths it is given
    /// depends on the traffic, so all three are shown.
    fn way(&self, from: usize, to: usize) -> Vec<Leg> {
        let block = |member: Member, part: &str, signals: &str| {
            (format!("fabric.{member}{part}"), signals.split_whitespace().map(String::from).collect())
        };
        let paths =
            |signal: &str| (0..PATHS).map(|path| format!("path_{path}.{signal} ")).collect::<String>();
        let manager = |crossbar| block(crossbar, ".manager", "waiting command command_from");
        let leg = |crossbar: Member, blocks| Leg {
            title: format!("level {}, crossbar {}", crossbar.level, crossbar.index),
            blocks,
        };
        let top = self.level_between(from, to);
        let source = block(Member::node(from), "", &format!("state {}", paths("state")));
        let mut legs = vec![Leg { title: format!("node {from} asks and sends"), blocks: vec![source] }];
        for crossbar in (1..=top).map(|level| self.above(from, level)) {
            let bus = block(crossbar, ".bus", "state request_from request_to");
            let up = if crossbar.level < top { paths("data") } else { String::new() };
            legs.push(leg(crossbar, vec![bus, manager(crossbar), block(crossbar, ".up", &up)]));
        }
        legs.extend(
            (1..top).rev().map(|level| self.above(to, level)).map(|down| leg(down, vec![manager(down)])),
        );
        let (crossbar, place) = self.parent(Member::node(to));
        let busy = block(crossbar, ".manager", &format!("member_{place}.busy"));
        let blocks = vec![busy, block(Member::node(to), "", &paths("data"))];
        legs.push(Leg { title: format!("node {to} receives"), blocks });
        legs
    }
}

/// A crossbar under its monitor, as a testbench has it.
#[derive(Debug)]
struct Watched {
    crossbar: Crossbar,
    sample: Sample,
    watch: CircuitWatch,
}

impl Carrier for Watched {
    fn hardware(&self) -> &dyn Design {
        &self.crossbar
    }

    fn start(&mut self, message: Message, now: Cycle) {
        let own = crate::Message { to: message.to, size: message.size(), tag: message.tag() };
        self.crossbar.start(message.from.into(), own);
        self.watch.announce(message, now);
    }

    fn observe(&mut self, now: Cycle) -> Checked<&[(Message, Cycle)]> {
        self.sample.take(&self.crossbar);
        self.watch.observe(&self.sample, now).map(|()| &self.watch.delivered[..])
    }

    fn tick(&mut self, all_awake: bool, freed: &mut Vec<usize>) {
        if all_awake {
            self.crossbar.wake_all();
        }
        self.crossbar.tick();
        freed.extend(self.crossbar.freed());
    }

    fn is_asleep(&self) -> bool {
        self.crossbar.is_asleep()
    }

    fn is_drained(&self) -> bool {
        self.watch.outstanding == 0
    }

    fn earliest(&self) -> Option<Cycle> {
        self.watch.in_flight().map(|message| message.at()).min()
    }

    fn hindrance(&self, message: Message) -> Hindrance {
        let calling = self.watch.calling(message.from.into()).copied();
        match self.watch.sent_by(message.from.into()).copied().find(|other| other.to == message.to) {
            Some(sent) if sent == message => {
                Hindrance::Network("the managers below set the rest of its path")
            }
            _ if calling != Some(message) => Hindrance::Source("its source is sending others", calling),
            None => Hindrance::Network("its source waits for a path to be set"),
            earlier => Hindrance::Source("its source still sends to the same port", earlier),
        }
    }
}
