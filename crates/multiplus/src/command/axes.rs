//! The flags that choose the axes of a sweep's plots.

use clap::{Args, ValueEnum};
use multiplus_study::{Plotting, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Scale {
    Linear,
    Log,
}

#[derive(Debug, Args)]
pub struct AxisArgs {
    /// What lies along the bottom: a key that varies, or a column of results.csv such as accepted
    #[arg(long, value_name = "KEY|COLUMN", help_heading = "Plots")]
    x: Option<String>,
    /// A column of results.csv to plot, before the usual plots
    #[arg(long, value_name = "COLUMN", help_heading = "Plots")]
    y: Vec<String>,
    /// The ends of the bottom axis
    #[arg(long, value_name = "LOW:HIGH", help_heading = "Plots")]
    x_range: Option<Span>,
    /// The ends of the upright axis, in the plots of --y, or else in that of the mean latency
    #[arg(long, value_name = "LOW:HIGH", help_heading = "Plots")]
    y_range: Option<Span>,
    /// The scale of the bottom axis
    #[arg(long, value_name = "SCALE", ignore_case = true, help_heading = "Plots")]
    x_scale: Option<Scale>,
    /// The scale of that upright axis
    #[arg(long, value_name = "SCALE", ignore_case = true, help_heading = "Plots")]
    y_scale: Option<Scale>,
}

impl AxisArgs {
    pub fn plotting(&self) -> Plotting {
        let mut plotting = Plotting::default();
        (plotting.x, plotting.y) = (self.x.clone(), self.y.clone());
        plotting.spans = [self.x_range, self.y_range];
        plotting.logarithmic =
            [self.x_scale, self.y_scale].map(|scale| scale.map(|scale| scale == Scale::Log));
        plotting
    }
}
