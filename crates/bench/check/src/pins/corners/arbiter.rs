//! The corners of an arbiter.

use multiplus_bus::{ArbiterInputs, ArbiterOutputs, MODULES};
use multiplus_rtl::ones;

use super::tally::{Corners, Group, LONG, Survey, streak};

const GRANT: usize = 0;
const TIE: usize = 1;
const TIMING: usize = 2;

/// The grants in a row of sustained contention: two rounds of all the modules.
const SUSTAINED: u32 = 2 * MODULES as u32;

/// Finds the corners of an arbiter.
#[derive(Debug, Default)]
pub struct ArbiterCorners {
    request: u16,
    grant: u16,
    /// The modules whose `request` and `grant` were both low in the last cycle, for the first time.
    freed: u16,
    held: u32,
    idle: u32,
    contended: u32,
}

impl Survey<ArbiterInputs, ArbiterOutputs> for ArbiterCorners {
    fn corners() -> Corners {
        let pairs =
            (0..MODULES).flat_map(|high| (0..high).map(move |low| format!("modules {low} and {high}")));
        let timing = [
            "all modules ask".into(),
            "sustained contention".into(),
            "a tenure of one cycle".into(),
            format!("a tenure of {LONG} cycles while others wait"),
            "a module asks again at once".into(),
            format!("an idle bus for {LONG} cycles"),
        ];
        let modules = (0..MODULES).map(|module| format!("module {module}"));
        let groups = vec![
            Group::crossed("grants", modules, &["alone", "among others"]),
            Group::new("ties", pairs),
            Group::new("timing", timing),
        ];
        Corners::new(groups, "grants")
    }

    fn sample(&mut self, inputs: &ArbiterInputs, outputs: &ArbiterOutputs, corners: &mut Corners) {
        let (request, grant) = (inputs.request, outputs.grant);
        let others_wait = request & !grant != 0;
        for module in ones(grant & !self.grant) {
            corners.reach(GRANT, 2 * module + usize::from(others_wait));
            corners.reach_if(streak(&mut self.contended, others_wait) == SUSTAINED, TIMING, 1);
            corners.complete();
        }
        if self.request == 0 && request.count_ones() == 2 {
            let (low, high) = (request.trailing_zeros() as usize, request.ilog2() as usize);
            corners.reach(TIE, high * (high - 1) / 2 + low);
        }
        corners.reach_if(request == u16::MAX, TIMING, 0);
        let is_held = request & grant != 0;
        corners.reach_if(self.held == 1 && !is_held, TIMING, 2);
        corners.reach_if(streak(&mut self.held, is_held) >= LONG && others_wait, TIMING, 3);
        corners.reach_if(self.freed & request != 0, TIMING, 4);
        corners.reach_if(streak(&mut self.idle, request == 0) == LONG, TIMING, 5);
        (self.freed, self.request, self.grant) =
            ((self.request | self.grant) & !(request | grant), request, grant);
    }
}
