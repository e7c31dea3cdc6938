//! Fitting a user's blocks into hardware, each with the monitor of its pins.

use multiplus_check::pins::{ArbiterWatch, InterfaceWatch, MemoryWatch, SwitchWatch};
use multiplus_check::scoreboard::Access;
use multiplus_fabric::Fabric;
use multiplus_machine::{BusId, Config, Machine, Place, Side};
use multiplus_route::SwitchId;
use multiplus_rtl::Replacement;
use multiplus_switch::{SwitchInputs, SwitchOutputs};

use super::replace::{Kind, Replace, Site};
use crate::Error;

/// The monitors of the blocks that have been replaced, each with its place.
#[derive(Debug, Default)]
pub(crate) struct Fitted {
    /// By [`Side`], in the order of a fabric's sockets.
    switches: [Vec<(SwitchId, SwitchWatch)>; 2],
    /// In the order of the machine's sockets.
    pub arbiters: Vec<(BusId, ArbiterWatch)>,
    pub interfaces: Vec<(BusId, InterfaceWatch<Access>)>,
    pub memories: Vec<(usize, MemoryWatch)>,
    scopes: Vec<String>,
}

impl Fitted {
    /// Puts `blocks` into a machine at reset.
    pub fn machine(machine: &mut Machine, blocks: &[Replace]) -> Result<Self, Error> {
        let (mut fitted, config) = (Self::default(), *machine.config());
        let (cube, site) = (config.cube(), |scope| Site::new(scope, 8, config));
        let buses = |place: fn(BusId) -> Place| {
            (0..config.clusters).flat_map(BusId::of).map(move |bus| (bus, place(bus).to_string()))
        };
        for replace in blocks {
            match &replace.kind {
                Kind::Switch(_) => {
                    let switches = Side::BOTH
                        .into_iter()
                        .flat_map(|side| (0..cube.switches()).map(move |number| (side, cube.switch(number))));
                    let named = switches
                        .map(|(side, switch)| ((side, switch), Place::Switch(side, switch).to_string()));
                    for ((side, switch), scope) in replace.choose(named)? {
                        machine.replace_switch(
                            side,
                            switch,
                            fitted.switch(replace, side, switch, site(scope))?,
                        );
                    }
                }
                Kind::Arbiter(make) => {
                    for (bus, scope) in replace.choose(buses(Place::Arbiter))? {
                        let (block, judge) =
                            replace.make::<ArbiterWatch, _, _, _>(make, site(scope), &mut fitted.scopes)?;
                        machine.replace_arbiter(bus, block);
                        fitted.arbiters.push((bus, ArbiterWatch::new(judge)));
                    }
                }
                Kind::Interface(make) => {
                    for (bus, scope) in replace.choose(buses(Place::Interface))? {
                        let (block, judge) =
                            replace.make::<InterfaceWatch, _, _, _>(make, site(scope), &mut fitted.scopes)?;
                        machine.replace_interface(bus, block);
                        fitted.interfaces.push((bus, InterfaceWatch::new(judge, config.interface())));
                    }
                }
                Kind::Memory(make) => {
                    for (node, scope) in
                        replace.choose(config.nodes().map(|node| (node, Place::Memory(node).to_string())))?
                    {
                        let (block, judge) =
                            replace.make::<MemoryWatch, _, _, _>(make, site(scope), &mut fitted.scopes)?;
                        machine.replace_memory(node, block);
                        fitted.memories.push((node, MemoryWatch::new(judge)));
                    }
                }
            }
        }
        machine.settle();
        Ok(fitted.sorted())
    }

    /// Puts `blocks` into a bare fabric at reset.
    pub fn fabric(fabric: &mut Fabric, blocks: &[Replace]) -> Result<Self, Error> {
        let (mut fitted, mut config, cube) = (Self::default(), Config::new(1), fabric.cube());
        (config.fifo_depth, config.switching) = (fabric.depth(), fabric.switching());
        for replace in blocks {
            let count = if matches!(replace.kind, Kind::Switch(_)) { cube.switches() } else { 0 };
            let named =
                (0..count).map(|number| (cube.switch(number), format!("fabric.{}", cube.switch(number))));
            for (switch, scope) in replace.choose(named)? {
                let site = Site::new(scope, cube.packet_width(), config);
                fabric.replace(switch, fitted.switch(replace, Side::Data, switch, site)?);
            }
        }
        Ok(fitted.sorted())
    }

    fn switch(
        &mut self,
        replace: &Replace,
        side: Side,
        switch: SwitchId,
        site: Site,
    ) -> Result<Replacement<SwitchInputs, SwitchOutputs>, Error> {
        let (switching, width) = (site.config.switching, site.packet_width);
        let (Kind::Switch(make), false) = (&replace.kind, switching.reserves()) else {
            return Err(replace.error(format_args!(
                "{switching} switching reserves paths, and a replaced switch has no pins for that"
            )));
        };
        let (block, judge) = replace.make::<SwitchWatch, _, _, _>(make, site, &mut self.scopes)?;
        self.switches[side as usize].push((switch, SwitchWatch::new(judge, width)));
        Ok(block)
    }

    /// The monitors of one network's switches.
    pub fn take_switches(&mut self, side: Side) -> Vec<SwitchWatch> {
        self.switches[side as usize].drain(..).map(|(_, watch)| watch).collect()
    }

    fn sorted(mut self) -> Self {
        self.switches.iter_mut().for_each(|switches| switches.sort_by_key(|(switch, _)| *switch));
        self.arbiters.sort_by_key(|(bus, _)| bus.index());
        self.interfaces.sort_by_key(|(bus, _)| bus.index());
        self.memories.sort_by_key(|(node, _)| *node);
        self
    }
}
