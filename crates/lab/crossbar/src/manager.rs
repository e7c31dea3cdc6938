//! The manager of one crossbar: it knows which channels are free, and closes and opens crosspoints.

use std::collections::VecDeque;

use multiplus_rtl::Probe;

use crate::bus::Request;
use crate::{Config, MAX_RADIX, Member, PATHS};

/// The place, after every member's, of the crossbar's own channels to the level above.
pub(crate) const UP: u8 = MAX_RADIX as u8;
/// How many of the oldest jobs a manager chooses among.
const WINDOW: usize = 64;

/// A channel, as its crossbar sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Port {
    pub place: u8,
    pub path: u8,
}

/// Tells the members at both ends of a crosspoint which of their paths a circuit has been given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Command {
    pub request: Request,
    /// The source's side, and the destination's.
    pub ends: [Port; 2],
}

/// A crosspoint that is wanted. The path of an end is settled only if that is [`UP`].
type Job = Command;

#[derive(Clone, Copy, Debug)]
pub(crate) struct ManagerInputs<'a> {
    /// From its own bus.
    pub request: Option<Request>,
    /// The manager above takes the request that this one passes on.
    pub taken: bool,
    /// From the manager above: a circuit, and the path of this crossbar that it has been given.
    pub order: Option<(Request, usize)>,
    /// The channels that come in with `release` high.
    pub releases: &'a [Port],
}

#[derive(Clone, Debug)]
pub(crate) struct Manager {
    config: Config,
    pub crossbar: Member,
    pub command: Option<Command>,
    /// By place: a bit for each channel that is in a circuit.
    busy: [u8; MAX_RADIX + 1],
    /// By place, then path: the channel that each drives.
    crosspoints: [[Option<Port>; PATHS]; MAX_RADIX + 1],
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
            crosspoints: [[None; PATHS]; MAX_RADIX + 1],
            jobs: VecDeque::with_capacity(nodes + PATHS),
            passing: VecDeque::with_capacity(nodes),
        }
    }

    /// The request that it asks the bus above for.
    #[inline]
    pub fn passed_on(&self) -> Option<Request> {
        self.passing.front().copied()
    }

    /// The channel that `input` drives.
    #[inline]
    pub fn crosspoint(&self, input: Port) -> Option<Port> {
        self.crosspoints[usize::from(input.place)][usize::from(input.path)]
    }

    /// Its members' places, and then [`UP`] if there is a level above.
    pub fn places(&self) -> impl Iterator<Item = u8> {
        let has_parent = self.crossbar.level < self.config.levels();
        (0..self.config.radix(self.crossbar.level) as u8).chain(has_parent.then_some(UP))
    }

    /// A clock edge. Returns whether anything changed.
    pub fn clock(&mut self, inputs: &ManagerInputs<'_>) -> bool {
        let chosen = self.choose().and_then(|position| self.jobs.remove(position));
        let command = chosen.map(|job| self.close(job));
        let commanded = std::mem::replace(&mut self.command, command).is_some() || command.is_some();
        inputs.releases.iter().for_each(|&input| self.open(input));
        if inputs.taken {
            self.passing.pop_front();
        }
        if let Some((request, path)) = inputs.order {
            self.jobs.push_back(self.job(request, path as u8));
        }
        match inputs.request.map(|request| self.job(request, 0)) {
            Some(job) if job.ends[1].place == UP => self.passing.push_back(job.request),
            job => self.jobs.extend(job),
        }
        commanded
            || !inputs.releases.is_empty()
            || inputs.taken
            || inputs.order.is_some()
            || inputs.request.is_some()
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
        self.crosspoints[usize::from(input.place)][usize::from(input.path)] = Some(output);
        Command { ends, ..job }
    }

    fn open(&mut self, input: Port) {
        let output = self.crosspoints[usize::from(input.place)][usize::from(input.path)].take();
        for end in output.into_iter().chain([input]) {
            self.busy[usize::from(end.place)] &= !(1 << end.path);
        }
    }

    /// The queues are RAM, of which a waveform has the length and the oldest entry.
    pub fn probe(&self, probe: &mut Probe) {
        let Self { config: _, crossbar: _, command, busy, crosspoints, jobs, passing } = self;
        let port = |name: &str, Port { place, path }: Port, probe: &mut Probe| {
            probe.count(format_args!("{name}_member"), 7, place);
            probe.count(format_args!("{name}_path"), 2, path);
        };
        probe.count("waiting", 16, jobs.len() as u64);
        Request::probe(jobs.front().map(|job| job.request), "oldest", probe);
        probe.count("passing", 16, passing.len() as u64);
        Request::probe(self.passed_on(), "ask", probe);
        Request::probe(command.map(|command| command.request), "command", probe);
        let [input, output] = command.unwrap_or_default().ends;
        port("command_in", input, probe);
        port("command_out", output, probe);
        for place in self.places().map(usize::from) {
            let member = |probe: &mut Probe| {
                probe.mask("busy", PATHS as u32, busy[place]);
                for (path, output) in crosspoints[place].into_iter().enumerate() {
                    probe.scope(format_args!("path_{path}"), |probe| {
                        probe.bit("closed", output.is_some());
                        port("to", output.unwrap_or_default(), probe);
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
