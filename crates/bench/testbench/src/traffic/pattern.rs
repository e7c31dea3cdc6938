//! Where traffic goes.

use multiplus_route::Partition;

use super::permutation::Permutation;
use super::random::Random;
use crate::Error;
use crate::input::fields::{Field, Table};

/// The keys of a `[traffic]` table that belong to its pattern.
pub(super) const KEYS: [&str; 7] =
    ["pattern", "hotspot", "hotspot_share", "permutation", "locality", "partitions", "partition_bits"];

#[derive(Clone, Copy, PartialEq)]
enum Name {
    Uniform,
    Hotspot,
    Locality,
    Fixed(Permutation),
}

const NAMES: [(&str, Name); 11] = [
    ("uniform", Name::Uniform),
    ("hotspot", Name::Hotspot),
    ("bit-reverse", Name::Fixed(Permutation::BitReverse)),
    ("bit-complement", Name::Fixed(Permutation::BitComplement)),
    ("shuffle", Name::Fixed(Permutation::Shuffle)),
    ("transpose", Name::Fixed(Permutation::Transpose)),
    ("neighbour", Name::Fixed(Permutation::Neighbour)),
    ("neighbor", Name::Fixed(Permutation::Neighbour)),
    ("tornado", Name::Fixed(Permutation::Tornado)),
    ("permutation", Name::Fixed(Permutation::Random)),
    ("locality", Name::Locality),
];

/// The ends of a network's traffic. They are numbered from 0, port by port.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ends {
    /// A bare fabric's ports, or a machine's clusters.
    pub ports: usize,
    /// The nodes of each cluster; none for a bare fabric.
    pub nodes: Option<usize>,
}

impl Ends {
    fn noun(self) -> &'static str {
        if self.nodes.is_some() { "clusters" } else { "ports" }
    }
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
    /// `end` reads a key that names a port or a node.
    pub fn read(
        table: Table<'_>,
        ends: Ends,
        seed: u64,
        end: impl Fn(Field<'_>) -> Result<usize, Error>,
    ) -> Result<Self, Error> {
        let own_keys: [(Name, &[&str], &str); 3] = [
            (Name::Hotspot, &["hotspot", "hotspot_share"], "hotspot"),
            (Name::Fixed(Permutation::Random), &["permutation"], "permutation"),
            (Name::Locality, &["locality"], "locality"),
        ];
        let name = table.read("pattern", |field| field.choice(&NAMES))?.unwrap_or(Name::Uniform);
        for (_, keys, owner) in own_keys.into_iter().filter(|(owner, ..)| *owner != name) {
            table.without(keys, &format!("the pattern is not `{owner}`"))?;
        }
        let fixed = read_partitions(table, ends)?;
        let rule = match (name, table.get("permutation")) {
            (Name::Uniform, _) => Rule::Uniform,
            (Name::Hotspot, _) => Rule::Hotspot {
                end: table.read("hotspot", end)?.unwrap_or(0),
                share: table.read("hotspot_share", |field| field.number(0.0..=1.0))?.unwrap_or(1.0),
            },
            (Name::Locality, _) => read_locality(table, ends, fixed)?,
            (Name::Fixed(_), Some(given)) => {
                table.without(&["partitions", "partition_bits"], "`permutation` gives every destination")?;
                Rule::Fixed(read_permutation(given, ends)?)
            }
            (Name::Fixed(permutation), None) if permutation.is_bitwise() && !ends.ports.is_power_of_two() => {
                let cause = format!("this pattern needs a power of two of clusters, not {}", ends.ports);
                return Err(table.need("pattern")?.error(cause));
            }
            (Name::Fixed(permutation), None) => {
                Rule::Fixed(in_each_partition(permutation, ends.ports, fixed, seed))
            }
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
fn in_each_partition(permutation: Permutation, ports: usize, fixed: usize, seed: u64) -> Vec<usize> {
    let first: Vec<usize> = (0..ports).filter(|port| port & fixed == 0).collect();
    let table = permutation.table(first.len(), seed);
    let destination = |port: usize| first[table[first.partition_point(|&other| other < port & !fixed)]];
    (0..ports).map(|port| destination(port) | port & fixed).collect()
}

fn read_partitions(table: Table<'_>, ends: Ends) -> Result<usize, Error> {
    let (count, bits) = (table.get("partitions"), table.get("partition_bits"));
    let Some(field) = count.or(bits) else { return Ok(0) };
    if !ends.ports.is_power_of_two() || ends.ports == 1 {
        return Err(field.error(format_args!("sub-cubes need 2, 4, 8 or more clusters, not {}", ends.ports)));
    }
    if count.is_none() {
        let bits = field.list(|bit| bit.integer(0..=ends.ports.ilog2() - 1))?;
        return Ok(bits.into_iter().fold(0, |mask, bit| mask | 1 << bit));
    }
    table.without(&["partition_bits"], "`partitions` has chosen the bits already")?;
    let count = field.whole().filter(|count: &usize| count.is_power_of_two() && *count <= ends.ports);
    let count = count.ok_or_else(|| field.must_be(format_args!("a power of two up to {}", ends.ports)))?;
    Ok(ends.ports - ends.ports / count)
}

fn read_permutation(field: Field<'_>, ends: Ends) -> Result<Vec<usize>, Error> {
    let (given, ports) = (field.items().len(), ends.ports);
    if given != ports {
        return Err(field.error(format_args!("`permutation` lists {given} {}, not {ports}", ends.noun())));
    }
    let mut taken = vec![false; ports];
    field.list(|item| match item.integer(0..=ports - 1)? {
        port if std::mem::replace(&mut taken[port], true) => {
            Err(item.error(format_args!("`permutation` has {port} twice")))
        }
        port => Ok(port),
    })
}

fn read_locality(table: Table<'_>, ends: Ends, fixed: usize) -> Result<Rule, Error> {
    const CLASSES: [&str; 3] = ["node", "cluster", "remote"];
    let Some(nodes) = ends.nodes else {
        return Err(table.need("pattern")?.error("a bare fabric has no nodes and clusters to be local to"));
    };
    let shares = table.need("locality")?.table()?.only("the locality", &CLASSES)?;
    let [node, cluster, remote] = super::accesses::read_weights(shares, CLASSES)?;
    if cluster > 0.0 && nodes == 1 {
        shares.without(&["cluster"], "a cluster has no other node")?;
    }
    if remote > 0.0 && ends.ports >> fixed.count_ones() == 1 {
        shares.without(&["remote"], "there is no other cluster within reach")?;
    }
    let all = node + cluster + remote;
    Ok(Rule::Locality { node: node / all, cluster: (node + cluster) / all })
}
