//! Kitajima and Navaux's models of the mean latency. Their scan prints L×C where L/C is meant.

use multiplus_testbench::Switching;

/// The four strategies that the paper models.
pub(super) const MODELLED: [Switching; 4] =
    [Switching::StoreAndForward, Switching::CutThrough, Switching::Wormhole, Switching::Rendezvous];

/// A path and its messages. Each size is the time that it takes a channel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Path {
    pub hops: usize,
    pub message: f64,
    /// A header, a flit and a request, which are alike in the paper.
    pub header: f64,
    pub ack: f64,
}

impl Path {
    /// The paper's: 1 bit per time unit, 5-bit headers, and 1-bit acknowledgements.
    pub fn of_bits(hops: usize, bits: usize) -> Self {
        Self { hops, message: bits as f64, header: 5.0, ack: 1.0 }
    }

    /// The mean latency when each channel carries `load`, which is ρ. None means saturated.
    ///
    /// # Panics
    /// For a strategy that is not [`MODELLED`].
    pub fn latency(self, switching: Switching, load: f64) -> Option<f64> {
        let Self { hops, message, header, ack } = self;
        let hops = hops as f64;
        let stored = || (load < 1.0).then(|| hops * message / (1.0 - load));
        match switching {
            Switching::StoreAndForward => stored(),
            Switching::CutThrough => Some(stored()? - (hops - 1.0) * (1.0 - load) * (message - header)),
            Switching::Wormhole => Some(hops * (header + self.wait(load, message)?) + message - header),
            Switching::Rendezvous => {
                let held = (hops + 1.0) * (header + message) / 2.0 + hops * ack;
                Some(hops * (header + self.wait(load, held)? + ack + message))
            }
            _ => panic!("the paper has no model of {switching}"),
        }
    }

    /// The smaller root of W = λH² / (1 − λH), where H = `held` + (n − 1)W / 2.
    fn wait(self, load: f64, held: f64) -> Option<f64> {
        let (rate, later) = (load / self.message, (self.hops as f64 - 1.0) / 2.0);
        let (a, b, c) =
            (rate * later * (1.0 + later), 1.0 - rate * held * (1.0 + 2.0 * later), rate * held * held);
        let discriminant = b * b - 4.0 * a * c;
        // This form also holds where `a` is zero: for one hop, or no load.
        (b > 0.0 && discriminant >= 0.0).then(|| 2.0 * c / (b + discriminant.sqrt()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn latencies(hops: usize, load: f64) -> [String; 4] {
        let path = Path::of_bits(hops, 1000);
        MODELLED.map(|one| path.latency(one, load).map_or("saturated".into(), |time| format!("{time:.1}")))
    }

    #[test]
    fn the_models_give_the_check_values() {
        assert_eq!(latencies(3, 0.05), ["3157.9", "1267.4", "1187.7", "3928.3"]);
        assert_eq!(latencies(3, 0.15), ["3529.4", "1837.9", "2010.0", "saturated"]);
    }

    #[test]
    fn the_models_hold_at_their_limits() {
        assert_eq!(latencies(3, 0.0), ["3000.0", "1010.0", "1010.0", "3018.0"]);
        assert_eq!(latencies(1, 0.5)[..3], ["2000.0"; 3], "one hop is an M/M/1 queue");
        for load in [1.0, 30.0] {
            assert_eq!(latencies(2, load), ["saturated"; 4]);
        }
    }
}
