//! One run's steps from power-up, and the file that keeps them.

use std::fmt::Write;
use std::path::Path;

use multiplus_bus::MODULES;
use multiplus_compare::BlockKind;
use multiplus_input::{Error, read_text};
use multiplus_interface::WhenFull;
use multiplus_rtl::MAX_SYNC_STAGES;
use serde::{Deserialize, Serialize};

use super::step::{Access, Message, Step, Tenure, Transaction, Transfer, Transit};
use crate::device::Outline;
use crate::instance::setting;

/// The longest wait of a step.
const MOST_CYCLES: u32 = 1_000_000;
/// With a shorter watchdog, not even a prompt slave could answer in time.
pub(super) const LEAST_WATCHDOG: u64 = 16;

/// What an interface's run changes of its usual settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    pub timeout: Option<u32>,
    pub watchdog: Option<u32>,
    pub retry_wait: Option<u32>,
    pub receive_slots: Option<u16>,
    pub stall_when_full: Option<bool>,
    pub sync_stages: Option<u8>,
}

/// What a block is put through in one run, from power-up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stimulus {
    /// Registers start as zeros if it is 0, as ones if it is 1, and else at random from this seed.
    pub(super) power_up: u32,
    #[serde(default)]
    pub(super) settings: Settings,
    pub(super) steps: Vec<Step>,
    /// Its file, if it has one.
    #[serde(skip)]
    pub(super) name: String,
}

fn inline(value: &impl Serialize) -> String {
    toml::Value::try_from(value).expect("steps and settings are plain data").to_string()
}

impl Stimulus {
    /// Reads the file of a failure that was shrunk.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::parse(&path.to_string_lossy(), &read_text(path, 64)?)
    }

    pub(super) fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let refusal = |error: toml::de::Error| {
            Error::in_text(name, text, error.span().map_or(0, |span| span.start), error.message())
        };
        Ok(Self { name: name.into(), ..toml::from_str(text).map_err(refusal)? })
    }

    /// As [`open`](Self::open) reads it.
    pub fn to_toml(&self) -> String {
        let mut text = format!("# For `multiplus verify --stimulus`.\npower_up = {}\n", self.power_up);
        if self.settings != Settings::default() {
            let _ = writeln!(text, "settings = {}", inline(&self.settings));
        }
        text += "steps = [\n";
        self.steps.iter().for_each(|step| _ = writeln!(text, "    {},", inline(step)));
        text + "]\n"
    }

    /// The block, with those of the settings that it has inputs for and that the user has not fixed.
    pub(super) fn kind(&self, outline: &Outline) -> BlockKind {
        let BlockKind::Interface(mut config) = outline.pinout.kind else { return outline.pinout.kind };
        let usual = config;
        let choose = |name: &str, wanted: Option<u64>| {
            let pin =
                outline.pinout.settings.iter().find(|pin| pin.name == name && !outline.fixed.contains(&name));
            let most = |width: u32| u64::MAX >> (64 - width);
            pin.map_or(setting(name, &usual), |pin| {
                wanted.unwrap_or(setting(name, &usual)).min(most(pin.width))
            })
        };
        let Settings { timeout, watchdog, retry_wait, receive_slots, stall_when_full, sync_stages } =
            self.settings;
        config.timeout = choose("timeout", timeout.map(u64::from)).max(1);
        config.timing.watchdog = choose("watchdog", watchdog.map(|cycles| LEAST_WATCHDOG.max(cycles.into())));
        config.timing.retry_wait = choose("retry_wait", retry_wait.map(u64::from)).max(1);
        config.receive_slots =
            (choose("receive_slots", receive_slots.map(u64::from)) as usize).clamp(1, usual.receive_slots);
        let stalls = choose("stall_when_full", stall_when_full.map(u64::from)) != 0;
        config.when_full = if stalls { WhenFull::Stall } else { WhenFull::Drop };
        config.timing.sync_stages = sync_stages.map_or(2, usize::from).clamp(1, MAX_SYNC_STAGES);
        BlockKind::Interface(config)
    }

    /// Refuses a step that the block cannot be put through.
    pub(super) fn check(&self, outline: &Outline) -> Result<(), Error> {
        let kind = outline.pinout.kind;
        let travels = |transit: &Transit| {
            transit.gap.is_none_or(|(_, cycles)| cycles <= MOST_CYCLES)
                && transit.flips.iter().all(|&(_, wire)| u32::from(wire) <= kind.packet_width())
        };
        let is_transfer = |what: &Transfer, clusters: usize| {
            what.bytes.is_power_of_two() && what.module < 15 && usize::from(what.cluster) < clusters
        };
        let outputs = match kind {
            BlockKind::Switch { .. } => 2,
            BlockKind::Arbiter => 0,
            BlockKind::Interface(_) => 1,
        };
        let suits = |step: &Step| match (step, kind) {
            (Step::Send(Message { input, route, transit, .. }), BlockKind::Switch { width, .. }) => {
                *input < 2 && route >> width == 0 && travels(transit)
            }
            (&Step::Ask(Tenure { module, pause, hold }), BlockKind::Arbiter) => {
                usize::from(module) < MODULES && pause.max(hold) <= MOST_CYCLES
            }
            (Step::Access(Access { what, delay, transit, .. }), BlockKind::Interface(_)) => {
                is_transfer(what, 128) && *delay <= MOST_CYCLES && travels(transit)
            }
            (Step::Arrive(Transaction { what, transit, .. }), BlockKind::Interface(config)) => {
                is_transfer(what, config.clusters) && travels(transit)
            }
            (&Step::Receive { output, .. }, _) => output < outputs,
            (&Step::Stall { output, cycles }, _) => output < outputs && cycles <= MOST_CYCLES,
            (&Step::Wait(cycles), _) => cycles <= MOST_CYCLES,
            (Step::Drain, _) => true,
            (Step::Reset, _) => outline.pinout.reset.is_some(),
            _ => false,
        };
        self.steps.iter().position(|step| !suits(step)).map_or(Ok(()), |place| {
            let (step, block) = (inline(&self.steps[place]), kind.name());
            Err(Error::new(
                &self.name,
                format_args!("step {} is not for this {block}, or is out of range: {step}", place + 1),
            ))
        })
    }

    /// The longest that any step has a block wait.
    pub(super) fn longest_wait(&self) -> u64 {
        let gap = |transit: &Transit| transit.gap.map_or(0, |(_, cycles)| cycles);
        let wait = |step: &Step| match step {
            Step::Send(Message { transit, .. }) | Step::Arrive(Transaction { transit, .. }) => gap(transit),
            Step::Access(access) => access.delay + gap(&access.transit),
            Step::Ask(tenure) => tenure.pause + tenure.hold,
            Step::Stall { cycles, .. } => *cycles,
            _ => 0,
        };
        self.steps.iter().map(wait).max().unwrap_or(0).into()
    }
}
