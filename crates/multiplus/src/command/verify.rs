//! `multiplus verify`.

use std::path::{Path, PathBuf};

use clap::Args;
use multiplus::wave::Output;
use multiplus::{Error, Properties};
use multiplus_hdl::{Design, Module, Parameter, Stimulus, Verification};

use crate::args::TermArgs;
use crate::companions::{self, Seal};
use crate::console::{self, Failure, Verdict, note, operand, print, shell_word};
use crate::formats::Format;
use crate::outputs::Outputs;

#[derive(Debug, Args)]
#[command(
    after_help = "Exit status: 0 the design keeps every rule; 1 it breaks one; 2 it cannot be built, or lacks a port.\n\n\
                        It needs Verilator, and runs the design in this process.\n\n\
                        Example: multiplus verify my_switch.v --block switch"
)]
pub struct VerifyArgs {
    /// A .v or .sv file with one top module, or a .toml file that lists the sources
    #[arg(value_name = "DESIGN")]
    design: PathBuf,
    /// Which block it is [default: by its ports]
    #[arg(long, value_parser = ["switch", "arbiter", "interface"])]
    block: Option<String>,
    /// Set a parameter of the top module
    #[arg(long, value_name = "NAME=VALUE")]
    param: Vec<Parameter>,
    /// The seed of the random traffic, and of the registers' first values
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// The folder for a failure's waveform, view and stimulus [default: the design's name, with .verify]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run only the stimulus of an earlier failure
    #[arg(long, value_name = "FILE.toml", conflicts_with = "seed")]
    stimulus: Option<PathBuf>,
    /// Also check the `[[assert]]` and `[[cover]]` tables of a file, whose names are the design's pins and signals
    #[arg(long, value_name = "FILE.toml")]
    properties: Vec<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    /// The depth of the paper's switch, for saying whether a switch is cycle-exact [default: 16]
    #[arg(long, value_name = "N")]
    fifo_depth: Option<String>,
    #[command(flatten)]
    terms: TermArgs,
}

impl VerifyArgs {
    fn design(&self) -> Result<Design, Error> {
        let mut design = Design::open(&self.design)?;
        self.param.iter().for_each(|parameter| design.set(parameter));
        for (key, value) in [("block", &self.block), ("fifo_depth", &self.fifo_depth)] {
            value.iter().try_for_each(|value| design.setup.set(key, value))?;
        }
        self.terms.apply(&mut design.setup)?;
        Ok(design)
    }

    fn folder(&self) -> PathBuf {
        let usual = || Path::new(self.design.file_name().unwrap_or_default()).with_extension("verify");
        self.out.clone().unwrap_or_else(usual)
    }

    /// The command that runs a `stimulus` again.
    fn replay(&self, stimulus: &Path) -> String {
        let mut words = vec!["multiplus".into(), "verify".into(), operand(&self.design)];
        let mut flag = |name: &str, value: String| words.extend([format!("--{name}"), value]);
        self.block.iter().for_each(|block| flag("block", block.clone()));
        self.param.iter().for_each(|parameter| flag("param", parameter.to_string()));
        self.terms.flags().into_iter().for_each(|(name, value)| flag(name, value));
        self.properties.iter().for_each(|file| flag("properties", operand(file)));
        flag("stimulus", operand(stimulus));
        self.out.iter().for_each(|folder| flag("out", operand(folder)));
        words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
    }

    /// Writes a failure's files, and returns the lines that say how to use them.
    fn save(
        &self,
        module: &Module,
        verification: &Verification,
        stimulus: &Stimulus,
    ) -> Result<Vec<String>, Failure> {
        console::catch_interrupts();
        let (folder, mut outputs) = (
            self.folder(),
            Outputs::new(
                module.inputs().chain(self.stimulus.iter().chain(&self.properties).map(PathBuf::as_path)),
            ),
        );
        std::fs::create_dir_all(&folder).map_err(|error| Failure::writing(folder.display(), &error))?;
        let saved = match &self.stimulus {
            Some(given) => given.clone(),
            None => {
                companions::write_sealed(&mut outputs, &folder.join("stimulus.toml"), Seal::TOML, |_| {
                    stimulus.to_toml()
                })?
            }
        };
        let mut lines = vec![format!("replay: {}", self.replay(&saved))];
        if verification.has_cycles() {
            let vcd = folder.join("failure.vcd");
            let output = Output::Vcd(outputs.open(&vcd, Format::Vcd)?);
            if let Some(view) = verification.trace(module, &vcd.to_string_lossy(), output)? {
                let absolute =
                    |path: &Path| std::path::absolute(path).unwrap_or(path.into()).display().to_string();
                let text = |gtkw: &Path| view.gtkw(&absolute(&vcd), &absolute(gtkw), None);
                let gtkw =
                    companions::write_sealed(&mut outputs, &vcd.with_extension("gtkw"), Seal::GTKWAVE, text)?;
                companions::write_sealed(&mut outputs, &vcd.with_extension("sucl"), Seal::SURFER, |_| {
                    view.surfer()
                })?;
                lines.push(format!("open it with: gtkwave {}", shell_word(&operand(&gtkw))));
            }
        }
        outputs.commit()?;
        Ok(lines)
    }
}

pub fn verify(args: &VerifyArgs) -> Result<Verdict, Failure> {
    let (design, stimulus) = (args.design()?, args.stimulus.as_deref().map(Stimulus::open).transpose()?);
    companions::check_folder(&args.folder())?;
    let properties = Properties::open(&args.properties)?;
    let mut module = Module::build(&design)?;
    if !args.properties.is_empty() {
        module.add_properties(properties.statements())?;
    }
    let verification = match stimulus {
        Some(stimulus) => Verification::of_stimulus(&module, stimulus)?,
        None => Verification::of(&module, args.seed)?,
    };
    // The verdict is printed even if its files cannot be written.
    let saved = verification.stimulus().map(|stimulus| args.save(&module, &verification, stimulus));
    print(if args.json { verification.to_json() } else { verification.to_string() })?;
    match (saved.transpose()?, args.json) {
        (Some(lines), true) => lines.into_iter().for_each(note),
        (Some(lines), false) => print(format_args!("\n{}", lines.join("\n")))?,
        (None, _) => {}
    }
    Ok(Verdict::of(verification.passed()))
}
