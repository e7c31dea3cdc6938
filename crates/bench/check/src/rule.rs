//! The named rules that a run must keep.

use std::fmt;

use serde::Serialize;

macro_rules! rules {
    ($($group:literal { $($rule:ident $name:literal $statement:literal,)+ })+) => {
        /// An invariant of the protocol, or an expectation of a scenario.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
        #[non_exhaustive]
        pub enum Rule {
            $($(#[doc = $statement] #[serde(rename = $name)] $rule,)+)+
            /// A scenario's own assertion, which [`Violation::name`](crate::Violation::name) names.
            #[serde(rename = "assertion")]
            Assertion,
            /// A scenario's properties fit its hardware, and stay within their limits. Otherwise there is no verdict.
            #[serde(rename = "property-usable")]
            PropertyUsable,
        }

        impl Rule {
            /// Every rule of the monitors, group by group.
            pub const ALL: [Self; [$($($name),+),+].len()] = [$($(Self::$rule),+),+];

            /// Its name in reports and scenarios.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$rule => $name,)+)+ Self::Assertion => "assertion", Self::PropertyUsable => "property-usable" }
            }

            /// The part of the machine that it is about.
            pub fn group(self) -> &'static str {
                match self { $($(Self::$rule => $group,)+)+ Self::Assertion | Self::PropertyUsable => "property" }
            }

            /// What it says.
            pub fn statement(self) -> &'static str {
                match self {
                    $($(Self::$rule => $statement,)+)+
                    Self::Assertion => "Each of the scenario's assertions holds.",
                    Self::PropertyUsable => "Each of the scenario's properties can be checked.",
                }
            }
        }
    };
}

rules! {
    "link" {
        LinkHold "link-hold" "A sender holds `valid` and `data` until the packet is taken.",
        FifoBounds "fifo-bounds" "No FIFO takes a packet while full, or offers one while empty.",
        NoInterleave "no-interleave" "The packets of two messages never mix on a link.",
        PacketConserved "packet-conserved" "Each packet that enters a link or switch leaves it once, unchanged.",
        RouteShift "route-shift" "Each stage shifts the route packet, puts the input in, and updates parity.",
        Framing "framing" "Each receiver's vote on the size gives the message's true length.",
    }
    "network" {
        DeliveredOnce "delivered-once" "Each message arrives once, at its destination.",
        MessageIntact "message-intact" "A message arrives unchanged, or with damage that its receiver can see.",
        PairOrder "pair-order" "Messages from one source to one destination arrive in the order sent.",
        SwitchFairness "switch-fairness" "A waiting input is granted within one message of its rival; in a replaced switch, within four.",
    }
    "socket" {
        SwitchRoute "switch-route" "A message leaves a switch by the output that its route bit names.",
        SwitchProgress "switch-progress" "A switch that has a packet to move, and is not held up, moves one within 64 cycles.",
        ArbiterGrant "arbiter-grant" "An arbiter grants one module at most, only one that asks, and for as long as it asks.",
        ArbiterProgress "arbiter-progress" "An arbiter takes back a grant that is not wanted, and grants an idle bus, within 64 cycles.",
        AccessOutcome "access-outcome" "An interface gives a master the status and data of its reply, or a time-out once that is due.",
        InterfaceProgress "interface-progress" "An interface that has a message to send or take, an access to make or a handshake to answer, does so within 64 cycles.",
        DesignHalts "design-halts" "A replaced block does not end the run itself, as by `$fatal`, `$finish` or a failed assertion.",
        NoLoop "no-loop" "No outputs depend on each other in a loop within a cycle.",
    }
    "switching" {
        WholeMessage "whole-message" "Under store-and-forward and rendezvous, a switch offers a message only when all of it is there.",
        RoomFirst "room-first" "Under store-and-forward and cut-through, a message enters a FIFO only when that has room for the longest.",
        PathReserved "path-reserved" "Under rendezvous and circuit, a packet crosses only a link that is reserved for its message alone.",
        RequestAck "request-ack" "A request follows its route, and is held until the acknowledgement has come back from the destination.",
    }
    "crossbar" {
        OneCircuit "one-circuit" "No channel of a programmed crossbar is in two circuits.",
        NoStarvation "no-starvation" "Each message crosses a programmed crossbar within the time that serving every other node first can take.",
    }
    "bus" {
        OneDriver "one-driver" "One master at most has the grant and the strobes, one slave answers, and one module drives `ad`.",
        FourPhase "four-phase" "Each handshake takes its four steps in order, and the address phase comes first.",
        SynchronousBeats "synchronous-beats" "On a synchronous bus, beats follow the address with no gap; each strobe gets one `ack`, and each Access-via-Network one `done`.",
        BundledStable "bundled-stable" "Data and status lines do not change while their strobe is high.",
        BusRelease "bus-release" "A master leaves the bus after Relinquish&Retry, and until `done` after Access-via-Network.",
        ArbiterFairness "arbiter-fairness" "While a master waits for the bus, no other is granted it twice.",
    }
    "interface" {
        OnePending "one-pending" "A member has one remote access pending at most.",
        OneReply "one-reply" "Each transaction that is received gets one reply.",
        RepeatSilent "repeat-silent" "An access sends one message, however often it is repeated.",
        WriteOnce "write-once" "A write is performed at most once.",
        NoLateReply "no-late-reply" "The reply that ends an access is the reply to that access.",
        DmaLocal "dma-local" "Only the cluster's own members reach its DMA controller.",
    }
    "memory" {
        CommitOnce "commit-once" "Each transfer commits once, as asked, within its access; later or never if that timed out.",
        ReadValue "read-value" "A read gives what the order of commits says.",
        DmaCopy "dma-copy" "A DMA writes the bytes that it read to the right places, and stops at its end or first error.",
    }
    "progress" {
        BoundedLatency "bounded-latency" "Each access ends within the time-out and three rounds of its bus.",
        NoDeadlock "no-deadlock" "No links and buffers wait on each other in a cycle.",
    }
    "scenario" {
        ExpectedStatus "expected-status" "An op ends with its `status`.",
        ExpectedData "expected-data" "A read gives what its `expect` says.",
        ForbiddenOutcome "forbidden-outcome" "Labelled reads do not give values that `expect.forbid` lists.",
    }
    "program" {
        ProgramSucceeds "program-succeeds" "Each async program ends without an error, a wrong answer or a panic.",
        ProgramsProgress "programs-progress" "The programs that have not ended do not all wait for a write that will never come.",
    }
}

impl Rule {
    /// Every rule, group by group.
    pub fn all() -> &'static [Self] {
        &Self::ALL
    }

    /// Whether it watches every link, and so runs only under `--check full`, or around a replaced block.
    pub fn needs_full_checks(self) -> bool {
        matches!(self.group(), "link" | "switching") || self == Self::SwitchFairness
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
