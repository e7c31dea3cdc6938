//! Liu's formulas, in the readings that `docs/studies/crossbar.md` states. Times are in cycles.

/// A system of crossbars under uniform traffic.
#[derive(Clone, Copy, Debug)]
pub(super) struct System {
    pub nodes: usize,
    pub radix: usize,
    /// The time of a request on a bus.
    pub request: f64,
    /// The time of a message on a channel.
    pub message: f64,
}

/// The paths of each member.
const PATHS: f64 = 3.0;
/// The time of a manager's command.
const COMMAND: f64 = 1.0;

/// The mean wait of an M/M/1 queue. None means saturated.
fn wait(busy: f64, service: f64) -> Option<f64> {
    (busy < 1.0).then(|| service * busy / (1.0 - busy))
}

/// t_sm, which the paper leaves open. Ours is a cycle in the source, and two at each level.
fn processing(levels: usize) -> f64 {
    1.0 + 2.0 * levels as f64
}

impl System {
    /// The nodes below a member of `level`.
    fn span(self, level: usize) -> f64 {
        self.radix.pow(level as u32).min(self.nodes) as f64
    }

    fn levels(self) -> usize {
        self.nodes.ilog2().div_ceil(self.radix.ilog2()) as usize
    }

    /// The share of messages that reach `level`.
    fn reaching(self, level: usize) -> f64 {
        if level == 1 { 1.0 } else { 1.0 - self.span(level - 1) / self.nodes as f64 }
    }

    /// ρ_b of a bus of `level`, when each node offers `load`.
    fn bus_use(self, level: usize, load: f64) -> f64 {
        self.span(level) * self.reaching(level) * load * self.request / self.message
    }

    /// ρ_c of a channel into a crossbar of `level`. A member's three carry both directions.
    fn channel_use(self, level: usize, load: f64) -> f64 {
        2.0 * self.span(level - 1) * self.reaching(level) * load / PATHS
    }

    /// The load at which a bus or a channel is always busy.
    pub fn capacity(self) -> f64 {
        let uses =
            (1..=self.levels()).flat_map(|level| [self.bus_use(level, 1.0), self.channel_use(level, 1.0)]);
        1.0 / uses.fold(1.0, f64::max)
    }

    /// Formula 11, averaged over the levels at which circuits turn.
    pub fn delay_11(self, load: f64) -> Option<f64> {
        let turning_at = |top: usize| {
            let bus = |level| Some(wait(self.bus_use(level, load), self.request)? + self.request);
            let buses = (1..=top).map(bus).sum::<Option<f64>>()?;
            let path = wait(libm::pow(self.channel_use(top, load), 2.0 * top as f64 - 1.0), self.message)?;
            let share = self.reaching(top) - self.reaching(top + 1);
            Some(share * (processing(top) + buses + path + top as f64 * COMMAND + self.message))
        };
        (1..=self.levels()).map(turning_at).sum()
    }

    /// The one ρ of formulas 12 and 13, which hold for one level: that of the busier of bus and channel.
    fn one_use(self, load: f64) -> Option<f64> {
        (self.levels() == 1).then(|| self.bus_use(1, load).max(self.channel_use(1, load)))
    }

    /// Formula 12.
    pub fn delay_12(self, load: f64) -> Option<f64> {
        let waits = 2.0 * wait(self.one_use(load)?, self.message)?;
        Some(processing(1) + waits + self.request + COMMAND + self.message)
    }

    /// Formula 13.
    pub fn delay_13(self, load: f64) -> Option<f64> {
        let busy = self.one_use(load).filter(|&busy| busy < 1.0)?;
        Some(processing(1) + self.message * (1.0 + busy) / (1.0 - busy))
    }

    /// Formula 3, which is formula 1 for one step and no exchange. Formulas 4 and 2 are these over `nodes`.
    ///
    /// Each node gets one message of data and returns one, and each step of `grain` but the last ends in
    /// an exchange of one message.
    pub fn speed_up(self, steps: usize, grain: f64) -> f64 {
        let all_data = 2.0 * self.nodes as f64 * self.message;
        let handing: f64 = (1..=self.levels()).map(|level| all_data / (PATHS * self.span(level) / 2.0)).sum();
        let work = steps as f64 * grain;
        self.nodes as f64 * work / (work + handing + (steps - 1) as f64 * self.message)
    }

    /// Formula 16, from 14 and 15: the requests accepted in a period, in which each node makes one
    /// with this `chance`. Formula 17 is this over `nodes`, and 19 over the requests made.
    pub fn bandwidth(self, chance: f64) -> f64 {
        let nodes = self.nodes as f64;
        nodes * (1.0 - libm::pow(1.0 - chance / nodes, nodes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn system(nodes: usize) -> System {
        System { nodes, radix: 64, request: 4.0, message: 100.0 }
    }

    #[track_caller]
    fn assert_near(got: f64, due: f64) {
        assert!((got - due).abs() < 1e-9 * due, "{got} is not {due}");
    }

    #[test]
    fn with_no_load_the_delay_is_that_of_the_hardware() {
        assert_near(system(8).delay_11(0.0).unwrap(), 108.0);
        assert_near(system(8).delay_12(0.0).unwrap(), 108.0);
        assert_near(system(8).delay_13(0.0).unwrap(), 103.0);
        assert_near(system(1024).delay_11(0.0).unwrap(), 108.0 + 7.0 * 15.0 / 16.0);
        assert_eq!(system(1024).delay_12(0.0), None);
    }

    #[test]
    fn delays_grow_with_the_use_of_buses_and_channels() {
        // The bus is busy for 0.24 of the time, and a channel for half.
        assert_near(system(8).delay_11(0.75).unwrap(), 108.0 + 4.0 * 0.24 / 0.76 + 100.0);
        assert_near(system(8).delay_12(0.75).unwrap(), 308.0);
        assert_near(system(8).delay_13(0.75).unwrap(), 303.0);
        assert_near(system(64).capacity(), 100.0 / 256.0);
        assert_near(system(1024).capacity(), 0.025);
        assert_eq!(system(64).delay_11(0.4), None);
    }

    #[test]
    fn speed_up_shares_the_data_among_three_paths_for_every_two_nodes() {
        assert_near(system(8).speed_up(1, 400.0), 8.0 * 400.0 / (400.0 + 1600.0 / 12.0));
        assert_near(system(8).speed_up(3, 400.0), 8.0 * 1200.0 / (1200.0 + 1600.0 / 12.0 + 200.0));
    }

    #[test]
    fn the_closed_form_of_the_bandwidth_is_the_papers_sum() {
        let (mut sum, mut choices) = (0.0, 1.0);
        for k in 0..=8 {
            let chance_of_k = choices * 0.3_f64.powi(k) * 0.7_f64.powi(8 - k);
            sum += chance_of_k * 8.0 * (8_f64.powi(k) - 7_f64.powi(k)) / 8_f64.powi(k);
            choices *= f64::from(8 - k) / f64::from(k + 1);
        }
        assert_near(system(8).bandwidth(0.3), sum);
    }
}
