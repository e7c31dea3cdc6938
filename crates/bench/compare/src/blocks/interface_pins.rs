//! The pins of a network interface, and the model's wires that they stand for.

use multiplus_bus::{Completions, MasterInputs, MasterOutputs, SlaveInputs, SlaveOutputs, Status};
use multiplus_interface::{Inputs, Outputs};
use multiplus_message::Packet;
use multiplus_rtl::{Named, ones};

use super::kind::Levels;

/// Declares the pins, and an enumeration of their places.
macro_rules! pins {
    ($($place:ident $name:literal $width:literal $is_output:literal $group:literal,)*) => {
        #[derive(Clone, Copy)]
        pub(super) enum Place { $($place),* }
        pub(super) const PINS: &[(&str, u32, bool, &str)] = &[$(($name, $width, $is_output, $group)),*];
    };
}

pins! {
    SeenAddressStrobe "seen_address_strobe" 1 false "slave",
    SeenDataStrobe "seen_data_strobe" 1 false "slave",
    Selected "selected" 1 true "slave",
    Ack "ack" 1 true "slave",
    SlaveStatus "status" 3 true "slave",
    Request "request" 1 true "master",
    SeenGrant "seen_grant" 1 false "master",
    AddressStrobe "address_strobe" 1 true "master",
    DataStrobe "data_strobe" 1 true "master",
    SeenAck "seen_ack" 1 false "master",
    BusStatus "bus_status" 3 false "master",
    BusAd "bus_ad" 64 false "lines",
    Ad "ad" 64 true "lines",
    Done "done" 11 true "outcomes",
    DoneStatuses "done_statuses" 33 true "outcomes",
    DoneAck "done_ack" 11 false "outcomes",
    TxValid "tx_valid" 1 true "tx",
    TxData "tx_data" 9 true "tx",
    TxReady "tx_ready" 1 false "tx",
    RxValid "rx_valid" 1 false "rx",
    RxData "rx_data" 9 false "rx",
    RxReady "rx_ready" 1 true "rx",
}
use Place::*;

/// The modules that have a `done` line.
pub(super) const MODULES: usize = 11;

fn status(code: u64) -> Status {
    Status::ALL.get(code as usize).copied().unwrap_or_default()
}

/// The name and the code of any of an interface's outputs that gives a status which does not exist.
pub(crate) fn unknown_status(levels: &[u64]) -> Option<(&'static str, u64)> {
    let of_module = |module| ("done_statuses", levels[DoneStatuses as usize] >> (3 * module) & 7);
    let answer = ("status", levels[Ack as usize] * levels[SlaveStatus as usize]);
    let mut given = ones(levels[Done as usize] as u16).map(of_module).chain([answer]);
    given.find(|&(_, code)| code >= Status::ALL.len() as u64)
}

impl Levels for Inputs {
    fn read(levels: &[u64], width: u32) -> Self {
        let level = |place: Place| levels[place as usize];
        let (is_high, ad) = (|place| level(place) != 0, level(BusAd));
        Self {
            slave: SlaveInputs {
                address_strobe: is_high(SeenAddressStrobe),
                data_strobe: is_high(SeenDataStrobe),
                ad,
            },
            master: MasterInputs {
                grant: is_high(SeenGrant),
                ack: is_high(SeenAck),
                status: status(level(BusStatus)),
                ad,
                ..Default::default()
            },
            done_ack: level(DoneAck) as u16,
            tx_ready: is_high(TxReady),
            rx: is_high(RxValid).then(|| Packet::from_wires(level(RxData) as u16, width)),
        }
    }

    fn write(&self, levels: &mut [u64], width: u32) {
        for (place, level) in [
            (SeenAddressStrobe, self.slave.address_strobe.into()),
            (SeenDataStrobe, self.slave.data_strobe.into()),
            (SeenGrant, self.master.grant.into()),
            (SeenAck, self.master.ack.into()),
            (BusStatus, self.master.status.code().into()),
            (BusAd, self.slave.ad),
            (DoneAck, u64::from(self.done_ack) & ((1 << MODULES) - 1)),
            (TxReady, self.tx_ready.into()),
            (RxValid, self.rx.is_some().into()),
            (RxData, self.rx.unwrap_or_default().wires(width).into()),
        ] {
            levels[place as usize] = level;
        }
    }
}

/// The bus is the OR of what its modules give, so an interface drives `ad` whenever that is not zero.
impl Levels for Outputs {
    fn read(levels: &[u64], width: u32) -> Self {
        let level = |place: Place| levels[place as usize];
        let is_high = |place| level(place) != 0;
        let is_slaves = is_high(Selected) && !is_high(SeenGrant);
        let (slave_ad, master_ad) = if is_slaves { (level(Ad), 0) } else { (0, level(Ad)) };
        let mut completions = Completions::default();
        for module in ones(level(Done) as u16) {
            completions.set(module, Some(status(level(DoneStatuses) >> (3 * module) & 7)));
        }
        Self {
            slave: SlaveOutputs {
                selected: is_high(Selected),
                ack: is_high(Ack),
                status: status(level(Ack) * level(SlaveStatus)),
                drive: slave_ad != 0,
                ad: slave_ad,
            },
            master: MasterOutputs {
                request: is_high(Request),
                address_strobe: is_high(AddressStrobe),
                data_strobe: is_high(DataStrobe),
                done_ack: false,
                drive: master_ad != 0,
                ad: master_ad,
            },
            completions,
            tx: is_high(TxValid).then(|| Packet::from_wires(level(TxData) as u16, width)),
            rx_ready: is_high(RxReady),
        }
    }

    fn write(&self, levels: &mut [u64], width: u32) {
        let Self { slave, master, completions, tx, rx_ready } = self;
        let code = |module| u64::from(completions.status(module).code()) << (3 * module);
        for (place, level) in [
            (Selected, slave.selected.into()),
            (Ack, slave.ack.into()),
            (SlaveStatus, slave.status.code().into()),
            (Request, master.request.into()),
            (AddressStrobe, master.address_strobe.into()),
            (DataStrobe, master.data_strobe.into()),
            (Ad, slave.ad | master.ad),
            (Done, completions.done().into()),
            (DoneStatuses, ones(completions.done()).map(code).sum()),
            (TxValid, tx.is_some().into()),
            (TxData, tx.unwrap_or_default().wires(width).into()),
            (RxReady, (*rx_ready).into()),
        ] {
            levels[place as usize] = level;
        }
    }
}
