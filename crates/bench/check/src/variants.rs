//! The switches of a network of another design, each under the monitor of its pins.

use multiplus_fabric::Fabric;
use multiplus_rtl::{Cycle, NEVER};

use crate::pins::{Judge, SwitchWatch, Terms, Watch};
use crate::{Checked, Names, require};

/// The rules over lanes know only the paper's switch, so these are looked at one by one.
#[derive(Debug)]
pub(crate) struct VariantWatch {
    /// By switch, with whether it is among the `busy`. A socket has a monitor of its own.
    watches: Vec<Option<(SwitchWatch, bool)>>,
    /// The switches that hold or are offered a packet, in order.
    busy: Vec<usize>,
    pub deadline: Cycle,
}

impl VariantWatch {
    pub fn new(fabric: &Fabric, names: Names) -> Self {
        let watch = |number| {
            let judge = Judge::new(names.switch(names.cube.switch(number)), Terms::default());
            let watch = SwitchWatch::new(judge, names.cube.packet_width());
            fabric.sockets().get(number).is_none().then_some((watch, false))
        };
        Self { watches: (0..names.cube.switches()).map(watch).collect(), busy: Vec::new(), deadline: NEVER }
    }

    pub fn observe(&mut self, fabric: &Fabric, now: Cycle) -> Checked {
        let (cube, Self { watches, busy, deadline }) = (fabric.cube(), self);
        fabric.visit_valid_links(|link| {
            for (switch, _) in
                [link.sender(), (link.level < cube.stages()).then(|| link.receiver())].into_iter().flatten()
            {
                if let Some((_, is_busy @ false)) = &mut watches[cube.switch_number(switch)] {
                    *is_busy = true;
                    busy.push(cube.switch_number(switch));
                }
            }
        });
        busy.sort_unstable();
        *deadline = NEVER;
        for &number in &*busy {
            let Some((watch, is_busy)) = &mut watches[number] else { continue };
            let (inputs, outputs) = fabric.switch_pins(cube.switch(number));
            watch.observe(now, &inputs, &outputs)?;
            let (held, room) = (watch.held(), 2 * fabric.depth());
            require!(
                held <= room,
                FifoBounds,
                watch.judge().block(),
                "it holds {held} packets, with room for {room}"
            );
            (*is_busy, *deadline) = (!watch.is_clear(), watch.deadline().min(*deadline));
        }
        busy.retain(|&number| matches!(watches[number], Some((_, true))));
        Ok(())
    }
}
