//! A master's states and wires.

use multiplus_rtl::{named, wires};

use crate::Status;

named! {
    /// What a master is waiting for.
    pub enum MasterState {
        /// An access to make.
        Idle = "IDLE",
        /// The grant.
        Arbitrate = "ARBITRATE",
        /// A slave to acknowledge the address word.
        Address = "ADDRESS",
        /// That acknowledgement to fall.
        AddressEnd = "ADDRESS_END",
        /// The slave to answer a transfer.
        Data = "DATA",
        /// That acknowledgement to fall; on a synchronous bus, the answer to the last beat.
        DataEnd = "DATA_END",
        /// The pause after Relinquish&Retry to end.
        Backoff = "BACKOFF",
        /// The `done` line, after Access-via-Network.
        AwaitReply = "AWAIT_REPLY",
        /// The `done` line to fall.
        ReplyEnd = "REPLY_END",
        /// Nothing: its client has the outcome in this cycle.
        Done = "DONE",
    }
}

wires! {
    /// What a master sees of the bus. Control lines have come through its synchronisers.
    pub struct MasterInputs {
        /// Its grant line.
        pub grant: bool,
        /// The acknowledgement of either phase.
        pub ack: bool,
        /// Its `done` line.
        pub done: bool,
        /// The status lines, bundled with `ack`.
        pub status: Status,
        /// Its own status lines, bundled with `done`.
        pub done_status: Status,
        /// The address and data lines, bundled with `ack`.
        pub ad: u64 as "ad_in",
    }
}

wires! {
    /// What a master drives onto the bus.
    pub struct MasterOutputs {
        /// Its request line.
        pub request: bool,
        /// The address word is on `ad`.
        pub address_strobe: bool,
        /// A transfer may begin.
        pub data_strobe: bool,
        /// The answer to `done`.
        pub done_ack: bool,
        /// Whether it drives `ad`.
        pub drive: bool,
        /// What it drives, or zero.
        pub ad: u64,
    }
}

wires! {
    /// What a master tells its client.
    pub struct Response {
        /// High for one cycle, when the access has ended.
        pub done: bool,
        /// Its outcome, while `done` is high.
        pub status: Status,
        /// How often it was repeated, while `done` is high.
        pub retries: u32 => count(32),
    }
}
