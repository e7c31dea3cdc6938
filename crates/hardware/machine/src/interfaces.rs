//! The network interfaces, with a schedule for each of their parts.
//!
//! A loop over one part of all the interfaces has far fewer branches to mispredict than a loop
//! over whole interfaces, each of which is busy with something else.

use multiplus_interface::{Config, Interface, Part};
use multiplus_rtl::{Cycle, Schedule};

use crate::machine::Wiring;
use crate::tick::{apart, evaluate};

#[derive(Debug)]
pub(crate) struct Interfaces {
    /// By [`BusId::index`](crate::BusId::index).
    pub blocks: Vec<Interface>,
    pub schedules: [Schedule; Part::ALL.len()],
    /// Those that began, stored, answered or took a message at the last clock edge.
    pub eventful: Schedule,
}

impl Interfaces {
    pub fn new(count: usize, config: Config) -> Self {
        Self {
            blocks: (0..count).map(|_| Interface::new(config)).collect(),
            schedules: Part::ALL.map(|_| Schedule::new(count)),
            eventful: Schedule::new(count),
        }
    }

    #[inline(always)]
    pub fn schedule(&mut self, part: Part) -> &mut Schedule {
        &mut self.schedules[part as usize]
    }

    /// The part is a constant, so that each has a loop with only its own code in it.
    #[inline(always)]
    pub fn evaluate<const PART: usize>(&mut self, now: Cycle, wiring: &Wiring) {
        let inputs = wiring.interface_inputs();
        evaluate(&mut self.schedules[PART], &mut self.blocks, move |index, interface| {
            interface.clock_part(Part::ALL[PART], now, &inputs(index))
        });
    }

    /// `drive` puts a changed part's outputs on the wires, and is told whether it is eventful.
    #[inline(always)]
    pub fn publish<const PART: usize>(&mut self, now: Cycle, mut drive: impl FnMut(usize, &Interface, bool)) {
        let Self { blocks, schedules, eventful } = self;
        if !schedules[PART].has_changed() {
            return;
        }
        apart(|| {
            for position in 0..schedules[PART].changed().len() {
                let index = schedules[PART].changed()[position] as usize;
                let (interface, part) = (&mut blocks[index], Part::ALL[PART]);
                let is_eventful = interface
                    .publish(part, |other, is_woken| schedules[other as usize].wake_if(index, is_woken));
                if is_eventful {
                    eventful.wake(index);
                }
                if matches!(part, Part::Server | Part::Slots) {
                    schedules[PART].set_alarm(index, interface.alarm(part), now);
                }
                drive(index, interface, is_eventful);
            }
        });
    }

    pub fn hold_replies(&mut self) {
        for &index in self.eventful.awake() {
            self.schedules[Part::Slots as usize]
                .wake_if(index as usize, self.blocks[index as usize].hold_reply());
        }
    }
}
