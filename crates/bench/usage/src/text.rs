//! Usage as a summary, and as CSV.

use std::fmt::{self, Display, Formatter, Write};

use crate::figures::spread;
use crate::{BusUsage, InterfaceUsage, LinkUsage, NetworkUsage, Usage};

impl Usage {
    /// A row for each link and each bus. That of a bus has its interface too.
    pub fn to_csv(&self) -> String {
        let mut csv = String::from(
            "block,level,line,used,stalled,fifo_mean,fifo_max,waiting,\
 useful,refused,serving,received_mean,received_max,outgoing_mean,outgoing_max\n",
        );
        for NetworkUsage { name, links, fifo_levels, .. } in &self.networks {
            for LinkUsage { level, line, used, stalled, fifo_mean, fifo_max } in links {
                let fifo = if fifo_levels.contains(level) {
                    format!("{fifo_mean:.6},{fifo_max}")
                } else {
                    ",".into()
                };
                let _ = writeln!(csv, "{name},{level},{line},{used:.6},{stalled:.6},{fifo},,,,,,,,");
            }
        }
        for BusUsage { name, used, waiting, useful, refused, serving, interface, .. } in &self.buses {
            let InterfaceUsage { received_mean, received_max, outgoing_mean, outgoing_max, .. } = interface;
            let _ = writeln!(
                csv,
                "{name},,,{used:.6},,,,{waiting:.6},{useful:.6},{refused:.6},{serving:.6},\
                 {received_mean:.6},{received_max},{outgoing_mean:.6},{outgoing_max}"
            );
        }
        csv
    }
}

fn write_side(side: &str, buses: &[&BusUsage], out: &mut Formatter<'_>) -> fmt::Result {
    let percent = |figure: fn(&BusUsage) -> f64| 100.0 * spread(buses, |bus| figure(bus)).0;
    let BusUsage { name, used, waiting, .. } = spread(buses, |bus| bus.used).1;
    let (mean, used) = (percent(|bus| bus.used), 100.0 * used);
    write!(
        out,
        "\n{side} buses: {mean:.1}% used; most {name}, {used:.1}%, with {waiting:.2} masters waiting"
    )?;
    let [tenures, refusals] =
        buses.iter().fold([0, 0], |[all, refused], bus| [all + bus.tenures, refused + bus.refusals]);
    write!(
        out,
        "\n  {:.1}% useful, {:.1}% refused and {:.1}% serving; {:.1}% of the members' {tenures} tenures end in Relinquish&Retry",
        percent(|bus| bus.useful),
        percent(|bus| bus.refused),
        percent(|bus| bus.serving),
        100.0 * refusals as f64 / tenures.max(1) as f64
    )?;
    write!(out, "\n{side} interfaces:")?;
    let queue = |bus: &BusUsage, is_outgoing| match is_outgoing {
        false => (bus.interface.received_mean, bus.interface.received_max),
        true => (bus.interface.outgoing_mean, bus.interface.outgoing_max),
    };
    for (is_outgoing, what) in [(false, "in the receive memory"), (true, "for the link")] {
        let (mean, fullest) = spread(buses, |bus| queue(bus, is_outgoing).0);
        let (name, (own, most)) = (&fullest.interface.name, queue(fullest, is_outgoing));
        write!(out, "\n  {mean:.2} messages wait {what}; most in {name}, {own:.2}, and at worst {most}")?;
    }
    Ok(())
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
            write_side(side, &Vec::from_iter(self.buses.iter().skip(first).step_by(2)), out)?;
        }
        write!(out, "\n\nbottleneck: {}", self.bottleneck().to_string().replace(". ", ".\n  "))
    }
}
