//! Where traffic goes.

use multiplus_route::Partition;

use super::permutation;
use super::random::Random;
use crate::description::{PatternName as Name, Traffic, Weight};
use crate::reading::place::{Checked, Place};

/// The ends of a network's traffic. They are numbered from 0, port by port.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ends {
    /// A bare fabric's ports, or a machine's clusters.
    pub ports: usize,
    /// The nodes of each cluster; none for a bare fabric.
    pub nodes: Option<usize>,
}

#[derive(Clone, Debug)]
enum Rule {
    Uniform,
    /// A share goes to one end, and the rest is uniform.
    Hotspot {
        end: usize,
        share: f64,
    },
    /// Each port's destination.
    Fixed(Vec<usize>),
    /// The share that stays in the node, and the share that stays in the cluster, node and all.
    Locality {
        node: f64,
        cluster: f64,
    },
}

/// A rule that gives a source its destinations.
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    rule: Rule,
    ports: usize,
    ends_per_port: usize,
    /// The bits of a port's label that traffic never changes.
    fixed: usize,
}

impl Pattern {
    /// `end` checks a key that names a port or a node.
    pub fn new(
        given: &Traffic,
        at: Place<'_>,
        ends: Ends,
        seed: u64,
        end: impl Fn(Place<'_>, usize) -> Checked<usize>,
    ) -> Checked<Self> {
        let name = given.pattern.unwrap_or(Name::Uniform);
        let own_keys: [(Name, &[&str]); 3] = [
            (Name::Hotspot, &["hotspot", "hotspot_share"]),
            (Name::Permutation, &["permutation"]),
            (Name::Locality, &["locality"]),
        ];
        for (_, keys) in own_keys.into_iter().filter(|(owner, _)| *owner != name) {
            at.without(keys, &["pattern"], &format!("the pattern is not `{}`", keys[0]))?;
        }
        if given.permutation.is_some() {
            at.not_both(
                &["partitions", "partition_bits"],
                &["permutation"],
                "`permutation` gives every destination",
            )?;
        }
        let fixed = fixed_bits(given, at, ends)?;
        let rule = match (name, &given.permutation) {
            (Name::Uniform, _) => Rule::Uniform,
            (Name::Hotspot, _) => Rule::Hotspot {
                end: given.hotspot.map_or(Ok(0), |given| end(at.key("hotspot"), given))?,
                share: given.hotspot_share.map_or(1.0, |share| share.0),
            },
            (Name::Locality, _) => locality(given, at, ends, fixed)?,
            (_, Some(listed)) => Rule::Fixed(listed_permutation(listed, at.key("permutation"), ends)?),
            _ if permutation::is_bitwise(name) && !ends.ports.is_power_of_two() => {
                return Err(at.key("pattern").error(format_args!(
                    "this pattern needs a power of two of clusters, not {}",
                    ends.ports
                )));
            }
            _ => Rule::Fixed(in_each_partition(name, ends.ports, fixed, seed)),
        };
        Ok(Self { rule, ports: ends.ports, ends_per_port: ends.nodes.unwrap_or(1), fixed })
    }

    /// The end that the source at `position` on `port` sends to next. A position beyond the last
    /// node is an I/O processor's.
    #[inline]
    pub fn destination(&self, port: usize, position: usize, random: &mut Random) -> usize {
        let each = self.ends_per_port;
        match self.rule {
            Rule::Hotspot { end, share } if random.fraction() < share => self.confined(port, end),
            Rule::Uniform | Rule::Hotspot { .. } => self.confined(port, random.below(self.ports * each)),
            Rule::Fixed(ref table) => table[port] * each + position % each,
            Rule::Locality { node, cluster } => match random.fraction() {
                draw if draw < cluster && position >= each => port * each + random.below(each),
                draw if draw < node => port * each + position,
                draw if draw < cluster => port * each + (position + 1 + random.below(each - 1)) % each,
                _ => loop {
                    let end = self.confined(port, random.below(self.ports * each));
                    if end / each != port {
                        break end;
                    }
                },
            },
        }
    }

    /// The end that is most like `end` in the partition of `port`.
    #[inline]
    fn confined(&self, port: usize, end: usize) -> usize {
        let each = self.ends_per_port;
        match self.fixed {
            0 => end,
            fixed => Partition::around(port, fixed).nearest(end / each) * each + end % each,
        }
    }
}

/// Each partition's ports, in order, permuted alike.
fn in_each_partition(name: Name, ports: usize, fixed: usize, seed: u64) -> Vec<usize> {
    let first: Vec<usize> = (0..ports).filter(|port| port & fixed == 0).collect();
    let table = permutation::table(name, first.len(), seed);
    let destination = |port: usize| first[table[first.partition_point(|&other| other < port & !fixed)]];
    (0..ports).map(|port| destination(port) | port & fixed).collect()
}

fn fixed_bits(given: &Traffic, at: Place<'_>, Ends { ports, .. }: Ends) -> Checked<usize> {
    let [count_at, bits_at] = ["partitions", "partition_bits"].map(|key| at.key(key));
    if count_at.is_given {
        at.not_both(&["partition_bits"], &["partitions"], "`partitions` has chosen the bits already")?;
    }
    match (given.partitions, &given.partition_bits) {
        (None, None) => Ok(0),
        _ if !ports.is_power_of_two() || ports == 1 => {
            let at = if count_at.is_given { count_at } else { bits_at };
            Err(at.error(format_args!("sub-cubes need 2, 4, 8 or more clusters, not {ports}")))
        }
        (Some(count), _) if count.is_power_of_two() && count <= ports => Ok(ports - ports / count),
        (Some(_), _) => Err(count_at.must_be(format_args!("a power of two up to {ports}"))),
        (None, Some(bits)) => {
            let bits = bits_at.each(bits, |at, bit| at.within(bit, 0..=ports.ilog2() as usize - 1))?;
            Ok(bits.into_iter().fold(0, |mask, bit| mask | 1 << bit))
        }
    }
}

fn listed_permutation(listed: &[usize], at: Place<'_>, Ends { ports, nodes }: Ends) -> Checked<Vec<usize>> {
    if listed.len() != ports {
        let noun = if nodes.is_some() { "clusters" } else { "ports" };
        return Err(at.complaint(format_args!("lists {} {noun}, not {ports}", listed.len())));
    }
    let mut taken = vec![false; ports];
    at.each(listed, |at, port| match std::mem::replace(&mut taken[at.within(port, 0..=ports - 1)?], true) {
        true => Err(at.complaint(format_args!("has {port} twice"))),
        false => Ok(port),
    })
}

fn locality(given: &Traffic, at: Place<'_>, ends: Ends, fixed: usize) -> Checked<Rule> {
    let nodes = ends
        .nodes
        .ok_or_else(|| at.key("pattern").error("a bare fabric has no nodes and clusters to be local to"))?;
    let shares = at.need("locality", given.locality.as_ref())?;
    let [node, cluster, remote] = weights([shares.node, shares.cluster, shares.remote], at.key("locality"))?;
    if cluster > 0.0 && nodes == 1 {
        at.top().without(
            &["traffic.locality.cluster"],
            &["machine.nodes_per_cluster"],
            "a cluster has no other node",
        )?;
    }
    if remote > 0.0 && ends.ports >> fixed.count_ones() == 1 {
        let by = ["machine.clusters", "traffic.partitions", "traffic.partition_bits"];
        at.top().without(&["traffic.locality.remote"], &by, "there is no other cluster within reach")?;
    }
    let all = node + cluster + remote;
    Ok(Rule::Locality { node: node / all, cluster: (node + cluster) / all })
}

pub(super) fn weights<const N: usize>(given: [Weight; N], at: Place<'_>) -> Checked<[f64; N]> {
    let weights = given.map(|weight| weight.map_or(0.0, |weight| weight.0));
    if weights == [0.0; N] { Err(at.error("this needs a weight above zero")) } else { Ok(weights) }
}
