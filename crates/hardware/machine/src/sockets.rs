//! Giving a block's place to another, before the first tick.

use multiplus_bus::{Arbiter, ArbiterInputs, ArbiterOutputs, INTERFACE_MODULE, INTERFACE_SLAVE, Module};
use multiplus_interface::{Inputs, Outputs};
use multiplus_message::Burst;
use multiplus_route::SwitchId;
use multiplus_rtl::{Replacement, Sockets, Wiring};
use multiplus_switch::{SwitchInputs, SwitchOutputs};

use crate::cluster::buses_of;
use crate::{BusId, Machine, MasterId, Memory, MemoryInputs, MemoryOutputs, Place, Side};

impl Machine {
    /// Replaces the arbiter of a bus.
    pub fn replace_arbiter(&mut self, bus: BusId, block: Replacement<ArbiterInputs, ArbiterOutputs>) {
        self.nets.buses.vacate(bus.index(), Module::Arbiter);
        let socket = self.arbiter_sockets.fit(bus.index(), block);
        Wiring::<Arbiter>::drive(&mut self.nets, bus.index(), socket.pins().1);
        self.has_sockets = true;
    }

    /// Replaces the memory of a node.
    pub fn replace_memory(&mut self, node: usize, block: Replacement<MemoryInputs, MemoryOutputs, Burst>) {
        let id = MasterId::node(node);
        self.memories.schedule.remove(node);
        buses_of(id.cluster())
            .into_iter()
            .for_each(|bus| self.nets.buses.vacate(bus, Module::Slave(id.module())));
        Wiring::<Memory, _>::drive(&mut self.nets, node, self.memory_sockets.fit(node, block).pins().1);
        self.has_sockets = true;
    }

    /// Replaces the network interface of a bus.
    pub fn replace_interface(&mut self, bus: BusId, block: Replacement<Inputs, Outputs>) {
        self.nets.buses.vacate(bus.index(), Module::Slave(INTERFACE_SLAVE));
        self.nets.buses.vacate(bus.index(), Module::Master(INTERFACE_MODULE));
        self.interfaces.replace(bus.index(), block, &mut self.nets);
        self.has_sockets = true;
    }

    /// Replaces a switch, as [`Fabric::replace`](multiplus_fabric::Fabric::replace) does.
    pub fn replace_switch(
        &mut self,
        side: Side,
        switch: SwitchId,
        block: Replacement<SwitchInputs, SwitchOutputs>,
    ) {
        self.nets.networks[side as usize].replace(switch, block);
    }

    /// Brings the wires to rest. Call it once the blocks have been replaced.
    pub fn settle(&mut self) {
        self.wake_readers();
        self.settle_sockets();
    }

    /// The arbiters that have been replaced. A place is a [`BusId::index`].
    #[inline]
    pub fn arbiter_sockets(&self) -> &Sockets<ArbiterInputs, ArbiterOutputs> {
        &self.arbiter_sockets
    }

    /// The interfaces that have been replaced. A place is a [`BusId::index`].
    #[inline]
    pub fn interface_sockets(&self) -> &Sockets<Inputs, Outputs> {
        self.interfaces.sockets()
    }

    /// A replaced block whose outputs do not come to rest in this cycle, as they are part of a loop.
    pub fn unsettled(&self) -> Option<Place> {
        let switch = |side| Some(Place::Switch(side, self.network(side).unsettled()?));
        self.unsettled.or_else(|| Side::BOTH.into_iter().find_map(switch))
    }
}
