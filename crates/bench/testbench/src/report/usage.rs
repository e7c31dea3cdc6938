//! How much each link, FIFO and bus is used.

use std::fmt::{self, Display, Formatter, Write};
use std::ops::Range;

use multiplus_rtl::Cycle;

/// A link, and the FIFO that drives it; or, if buffers are on inputs, the one that it feeds. Shares are of the network's cycles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkUsage {
    /// How many stages lie before it. Level 0 comes from the sources.
    pub level: usize,
    /// Its label.
    pub line: usize,
    /// The share in which a packet crosses it.
    pub used: f64,
    /// The share in which a packet is offered and not taken.
    pub stalled: f64,
    /// The packets in its FIFO, on average.
    pub fifo_mean: f64,
    /// The most that were.
    pub fifo_max: usize,
}

/// The links of one network.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NetworkUsage {
    /// Its place in a waveform's hierarchy.
    pub name: String,
    /// Its ports.
    pub ports: usize,
    /// The levels whose links have a FIFO.
    pub fifo_levels: Range<usize>,
    /// Level by level, and within a level by line.
    pub links: Vec<LinkUsage>,
}

/// A bus.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BusUsage {
    /// Its place in a waveform's hierarchy.
    pub name: String,
    /// The share of cycles in which it is granted.
    pub used: f64,
    /// The masters that ask for it and do not have it, on average.
    pub waiting: f64,
}

/// The use of each link, FIFO and bus in a run. It displays as a summary.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Usage {
    /// The cycles watched: those after any given warm-up in which a load is offered, or else all.
    pub window: Range<Cycle>,
    /// A bare fabric's one, or a machine's data and instruction networks.
    pub networks: Vec<NetworkUsage>,
    /// Cluster by cluster, the data bus first.
    pub buses: Vec<BusUsage>,
}

impl Usage {
    /// A row for each link and each bus.
    pub fn to_csv(&self) -> String {
        let mut csv = String::from("block,level,line,used,stalled,fifo_mean,fifo_max,waiting\n");
        for NetworkUsage { name, links, fifo_levels, .. } in &self.networks {
            for LinkUsage { level, line, used, stalled, fifo_mean, fifo_max } in links {
                let fifo = if fifo_levels.contains(level) {
                    format!("{fifo_mean:.6},{fifo_max}")
                } else {
                    ",".into()
                };
                let _ = writeln!(csv, "{name},{level},{line},{used:.6},{stalled:.6},{fifo},");
            }
        }
        for BusUsage { name, used, waiting } in &self.buses {
            let _ = writeln!(csv, "{name},,,{used:.6},,,,{waiting:.6}");
        }
        csv
    }
}

/// The mean of a figure, and the first item with the most of it.
fn spread<T>(items: &[T], figure: impl Fn(&T) -> f64) -> (f64, &T) {
    let most =
        items.iter().fold(&items[0], |most, item| if figure(item) > figure(most) { item } else { most });
    (items.iter().map(figure).sum::<f64>() / items.len() as f64, most)
}

impl Display for Usage {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "use in cycles {} to {}:", self.window.start, self.window.end - 1)?;
        for NetworkUsage { name, ports, links, fifo_levels } in &self.networks {
            write!(
                out,
                "\n{name}\n  level   used, mean and most     stalled, mean and most   FIFO, mean and most"
            )?;
            for (level, links) in links.chunks(*ports).enumerate() {
                write!(out, "\n  {level:>5}")?;
                for figure in [|link: &LinkUsage| 100.0 * link.used, |link: &LinkUsage| 100.0 * link.stalled]
                {
                    let (mean, most) = spread(links, figure);
                    write!(out, " {mean:>6.1}% {:>5.1}% {:<9}", figure(most), format!("line {}", most.line))?;
                }
                let fullest = links.iter().map(|link| link.fifo_max).max().unwrap_or(0);
                if fifo_levels.contains(&level) {
                    write!(out, " {:>8.2} {fullest:>5}", spread(links, |link| link.fifo_mean).0)?;
                }
            }
        }
        for (first, side) in ["data", "instruction"].into_iter().enumerate().take(self.buses.len()) {
            let buses: Vec<&BusUsage> = self.buses.iter().skip(first).step_by(2).collect();
            let (mean, BusUsage { name, used, waiting }) = spread(&buses, |bus| bus.used);
            let (mean, used) = (100.0 * mean, 100.0 * used);
            write!(
                out,
                "\n{side} buses: {mean:.1}% used; most {name}, {used:.1}%, with {waiting:.2} masters waiting"
            )?;
        }
        Ok(())
    }
}
