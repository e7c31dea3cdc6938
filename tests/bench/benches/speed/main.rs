//! `just bench`: whole processes, run in turn, with the median of their ratios.
//!
//! Arguments: the `multiplus` binary, the folder of the Verilator peers, and words that pick rows.

mod alone;
mod cores;
mod process;
mod rig;
mod versus;
mod watching;

use std::path::PathBuf;

use rig::Rig;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures some rows, and prints each as it has it.
type Section = fn(&Rig) -> Result<()>;

const SECTIONS: [(&str, Section); 11] = [
    ("alone-speed", alone::speed),
    ("alone-ports", alone::ports),
    ("alone-depth", watching::depth),
    ("alone-watching", watching::observers),
    ("alone-assertion", watching::assertion),
    ("alone-length", alone::length),
    ("alone-sweep", cores::sweep),
    ("versus-fabric", versus::fabric),
    ("versus-trace", versus::trace),
    ("versus-busy", versus::busy_machine),
    ("versus-one", versus::one_node),
];

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [model, peers, picks @ ..] = &words[..] else { return Err("run this with `just bench`".into()) };
    let rig = Rig::new(PathBuf::from(model), PathBuf::from(peers))?;
    let is_picked = |name: &str| picks.is_empty() || picks.iter().any(|pick| name.starts_with(pick.as_str()));
    if !SECTIONS.iter().any(|(name, _)| is_picked(name)) {
        return Err(format!("no section matches; they are {:?}", SECTIONS.map(|(name, _)| name)).into());
    }
    for (name, section) in SECTIONS.into_iter().filter(|(name, _)| is_picked(name)) {
        println!("\n{name}");
        section(&rig)?;
    }
    Ok(())
}
