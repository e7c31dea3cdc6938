//! The manager of one crossbar: it knows which channels are free, and closes and opens crosspoints.

use std::collections::VecDeque;
use std::fmt::Display;
use std::ops::{Index, IndexMut};

use multiplus_rtl::{Block, Edge, Probe, Wire, ones, wires};

use crate::bus::Request;
use crate::{Config, MAX_RADIX, Member, PATHS};

/// The place, after every member's, of the crossbar's own channels to the level above.
pub(crate) const UP: u8 = MAX_RADIX as u8;
/// How many of the oldest jobs a manager chooses among.
const WINDOW: usize = 64;

wires! {
    /// A channel, as its crossbar sees it.
    pub(crate) struct Port {
        pub place: u8 as "member" => count(7),
        pub path: u8 => count(2),
    }
}

wires! {
    /// Tells the members at both ends of a crosspoint which of their paths a circuit has been given.
    pub(crate) struct Command {
        pub request: Request,
        /// The source's side, and the destination's.
        pub ends: [Port; 2],
    }
}

wires! {
    /// What a member hears of a [`Command`]: a circuit, and the path of its own that this has been given.
    pub(crate) struct Order {
        pub request: Request,
        pub path: u8 => count(2),
    }
}

/// A crosspoint that is wanted. The path of an end is settled only if that is [`UP`].
type Job = Command;

/// For each channel of a crossbar, the one that it drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Crosspoints([[Option<Port>; PATHS]; MAX_RADIX + 1]);

impl Default for Crosspoints {
    fn default() -> Self {
        Self([[None; PATHS]; MAX_RADIX + 1])
    }
}

impl Index<Port> for Crosspoints {
    type Output = Option<Port>;

    #[inline]
    fn index(&self, input: Port) -> &Option<Port> {
        &self.0[usize::from(input.place)][usize::from(input.path)]
    }
}

impl IndexMut<Port> for Crosspoints {
    #[inline]
    fn index_mut(&mut self, input: Port) -> &mut Option<Port> {
        &mut self.0[usize::from(input.place)][usize::from(input.path)]
    }
}

impl Wire for Crosspoints {
    fn probe_as(&self, name: impl Display, probe: &mut Probe) {
        self.0.probe_as(name, probe);
    }
}

wires! {
    /// The channels that come in with `release` high, by path.
    pub(crate) struct Releases {
        /// A line for each member.
        members: [u64; PATHS],
        up: [bool; PATHS],
    }
}

impl Releases {
    #[inline]
    pub fn raise(&mut self, Port { place, path }: Port) {
        match place {
            UP => self.up[usize::from(path)] = true,
            _ => self.members[usize::from(path)] |= 1 << place,
        }
    }

    #[inline]
    fn ports(self) -> impl Iterator<Item = Port> {
        (0..PATHS).flat_map(move |path| {
            let places = ones(self.members[path]).map(|place| place as u8).chain(self.up[path].then_some(UP));
            places.map(move |place| Port { place, path: path as u8 })
        })
    }
}

wires! {
    pub(crate) struct ManagerInputs {
        /// From its own bus.
        pub request: Option<Request>,
        /// The manager above takes the request that this one passes on.
        pub taken: bool,
        /// From the manager above.
        pub order: Option<Order>,
        pub releases: Releases,
    }
}

wires! {
    pub(crate) struct ManagerOutputs {
        /// The request that it passes on to the bus above.
        pub ask: Option<Request>,
        pub command: Option<Command>,
        pub crosspoints: Crosspoints,
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Manager {
    config: Config,
    crossbar: Member,
    command: Option<Command>,
    /// By place: a bit for each channel that is in a circuit.
    busy: [u8; MAX_RADIX + 1],
    crosspoints: Crosspoints,
    /// Oldest first. A node has one request at most, so neither queue outgrows its room.
    jobs: VecDeque<Job>,
    /// Requests for the level above.
    passing: VecDeque<Request>,
}

impl Manager {
    pub fn new(config: Config, crossbar: Member) -> Self {
        let nodes = config.span(crossbar.level);
        Self {
            config,
            crossbar,
            command: None,
            busy: [0; MAX_RADIX + 1],
            crosspoints: Crosspoints::default(),
            jobs: VecDeque::with_capacity(nodes + PATHS),
            passing: VecDeque::with_capacity(nodes),
        }
    }

    /// Its members' places, and then [`UP`] if there is a level above.
    pub fn places(&self) -> impl Iterator<Item = u8> {
        let has_parent = self.crossbar.level < self.config.levels();
        (0..self.config.radix(self.crossbar.level) as u8).chain(has_parent.then_some(UP))
    }

    /// An end that is not below this crossbar lies beyond `path` to the level above.
    fn job(&self, request: Request, path: u8) -> Job {
        let end =
            |node: u16| match self.config.parent(self.config.above(node.into(), self.crossbar.level - 1)) {
                (crossbar, place) if crossbar == self.crossbar => Port { place: place as u8, path: 0 },
                _ => Port { place: UP, path },
            };
        Job { request, ends: [end(request.from), end(request.to)] }
    }

    /// The oldest job that has a free channel at each end. The oldest of all has a claim on one at
    /// each of its ends, or younger jobs could keep one end or the other busy for ever.
    fn choose(&self) -> Option<usize> {
        let claims = self.jobs.front()?.ends.map(|end| end.place);
        let can_go = |(position, job): (usize, &Job)| {
            job.ends.iter().all(|&Port { place, .. }| {
                let claimed = usize::from(position > 0 && claims.contains(&place));
                place == UP || self.busy[usize::from(place)].count_ones() as usize + claimed < PATHS
            })
        };
        self.jobs.iter().take(WINDOW).enumerate().position(can_go)
    }

    /// Gives each end its lowest free path. A node that sends to itself has one channel for both.
    fn close(&mut self, job: Job) -> Command {
        let ends @ [input, output] = job.ends.map(|end| match end.place {
            UP => end,
            place => Port { place, path: self.busy[usize::from(place)].trailing_ones() as u8 },
        });
        ends.iter().for_each(|end| self.busy[usize::from(end.place)] |= 1 << end.path);
        self.crosspoints[input] = Some(output);
        Command { ends, ..job }
    }

    fn open(&mut self, input: Port) {
        let output = self.crosspoints[input].take();
        for end in output.into_iter().chain([input]) {
            self.busy[usize::from(end.place)] &= !(1 << end.path);
        }
    }
}

impl Block for Manager {
    type In = ManagerInputs;
    type Out = ManagerOutputs;

    #[inline]
    fn outputs(&self, _: &ManagerInputs) -> ManagerOutputs {
        ManagerOutputs {
            ask: self.passing.front().copied(),
            command: self.command,
            crosspoints: self.crosspoints,
        }
    }

    fn tick(&mut self, inputs: &ManagerInputs, _: Edge) -> bool {
        let chosen = self.choose().and_then(|position| self.jobs.remove(position));
        let command = chosen.map(|job| self.close(job));
        let commanded = std::mem::replace(&mut self.command, command).is_some() || command.is_some();
        let is_released = inputs.releases != Releases::default();
        if is_released {
            inputs.releases.ports().for_each(|input| self.open(input));
        }
        if inputs.taken {
            self.passing.pop_front();
        }
        if let Some(Order { request, path }) = inputs.order {
            self.jobs.push_back(self.job(request, path));
        }
        match inputs.request.map(|request| self.job(request, 0)) {
            Some(job) if job.ends[1].place == UP => self.passing.push_back(job.request),
            job => self.jobs.extend(job),
        }
        commanded || is_released || inputs.taken || inputs.order.is_some() || inputs.request.is_some()
    }

    /// The queues are RAM, of which a waveform has the length and the oldest entry.
    fn probe(&self, _: &ManagerInputs, probe: &mut Probe) {
        let Self { config: _, crossbar: _, command, busy, crosspoints, jobs, passing } = self;
        probe.count("waiting", 16, jobs.len() as u64);
        Request::probe_if_any(jobs.front().map(|job| job.request), "oldest", probe);
        probe.count("passing", 16, passing.len() as u64);
        Request::probe_if_any(passing.front().copied(), "ask", probe);
        Request::probe_if_any(command.map(|command| command.request), "command", probe);
        let [input, output] = command.unwrap_or_default().ends;
        input.probe_as("command_in", probe);
        output.probe_as("command_out", probe);
        for place in self.places().map(usize::from) {
            let member = |probe: &mut Probe| {
                probe.mask("busy", PATHS as u32, busy[place]);
                for (path, output) in crosspoints.0[place].into_iter().enumerate() {
                    probe.scope(format_args!("path_{path}"), |probe| {
                        probe.bit("closed", output.is_some());
                        output.unwrap_or_default().probe_as("to", probe);
                    });
                }
            };
            match place == usize::from(UP) {
                true => probe.scope("up", member),
                false => probe.scope(format_args!("member_{place}"), member),
            }
        }
    }
}
