//! Ping-pong through DECK mailboxes in each class of message, against raw DMA.

use multiplus_catalogue::{Scenario, ScenarioBuilder};
use multiplus_messaging::deck::Thresholds;
use multiplus_rtl::CYCLE_NS;
use multiplus_sweep::{Chart, Lab, Page, Series, Stop, Table, Verdict, row};

use crate::choices::{self, Choice, Trials, yes_or_no};

const CLASSES: [&str; 4] = ["raw", "small", "medium", "large"];
const RAW: usize = 0;
const SMALL: usize = 1;
const MEDIUM: usize = 2;
const LARGE: usize = 3;
const ERROR_RATES: [f64; 5] = [1e-7, 1e-6, 3e-6, 1e-5, 3e-5];
const NOISY_BYTES: usize = 16 << 10;
/// Where each crossover is sought: the classes, and the step and end of the sizes. An odd step meets every alignment.
const SEARCHES: [([usize; 2], usize, usize); 2] = [([SMALL, MEDIUM], 3, 500), ([MEDIUM, LARGE], 37, 4096)];
/// The quick form has the first.
const CHOICES: [Choice; 5] = [
    Choice("interface.dma_blocks", 5),
    Choice("bus.sync_stages", 1),
    Choice("bus.sync_stages", 3),
    Choice("bus.retry_wait", 256),
    Choice("fabric.fifo_depth", 2),
];

/// The one-way latency of a class, in cycles, at each size.
type Curve = Vec<(usize, f64)>;

fn ping_pong(class: usize, size: usize) -> ScenarioBuilder {
    let application =
        Scenario::machine(128).set("application.name", "ping-pong").set("application.iterations", 1);
    application.set("application.class", CLASSES[class]).set("application.size", size)
}

fn megabytes_per_second(&(size, latency): &(usize, f64)) -> f64 {
    size as f64 * 1e3 / (latency * CYCLE_NS as f64)
}

/// The curve of each class.
fn curves(lab: &Lab<'_>, choice: Choice, classes: &[usize], sizes: &[usize]) -> Result<Vec<Curve>, Stop> {
    let runs: Vec<_> =
        sizes.iter().rev().flat_map(|&size| classes.iter().map(move |&class| (class, size))).collect();
    let marks = lab.map(&runs, |&(class, size)| {
        Ok((size, lab.run(&choice.on(ping_pong(class, size)).build()?)?.recorded("latency")[0]))
    })?;
    let curve = |place: usize| marks[place..].iter().step_by(classes.len()).rev().copied().collect();
    Ok((0..classes.len()).map(curve).collect())
}

fn measure(
    lab: &Lab<'_>,
    table: &mut Table,
    part: &str,
    classes: &[usize],
    sizes: &[usize],
) -> Result<Vec<Curve>, Stop> {
    let curves = curves(lab, Choice::OURS, classes, sizes)?;
    for (&class, curve) in classes.iter().zip(&curves) {
        for point @ &(size, latency) in curve {
            table.push(row![
                "part" => part,
                "class" => CLASSES[class],
                "bytes" => size,
                "latency" => latency,
                "megabytes_per_second" => megabytes_per_second(point),
            ]);
        }
    }
    Ok(curves)
}

/// The size from which to use `above` in place of `below`, for the least total latency. Blocks and
/// segments make the curves jagged, so they cross more than once.
fn crossover(below: &Curve, above: &Curve) -> Option<usize> {
    let total =
        |split: usize| below[..split].iter().chain(&above[split..]).map(|(_, latency)| latency).sum::<f64>();
    let best = (0..=below.len()).min_by(|&a, &b| total(a).total_cmp(&total(b)))?;
    below.get(best).map(|&(size, _)| size)
}

fn chart(title: &str, unit: &str, classes: &[usize], curves: &[Curve], y: fn(&(usize, f64)) -> f64) -> Chart {
    let series = |(&class, curve): (&usize, &Curve)| {
        Series::new(CLASSES[class], curve.iter().map(|point| (point.0 as f64, y(point)))).colour(class)
    };
    Chart::new(title, "message, bytes", unit).with(classes.iter().zip(curves).map(series))
}

pub(crate) fn run(lab: &Lab<'_>) -> Result<(Table, Page), Stop> {
    let mut page = Page::new(
        "DECK mailboxes against raw DMA",
        "Node 0 and node 1023 of the full machine pass a message there and back, in each class at every size. \
         Latency is half the round trip, from one program's buffer to the other's. Raw DMA goes straight \
         into a known buffer, and a write then tells its receiver.",
    );
    let mut table = Table::default();
    let logs: Vec<u32> =
        if lab.quick { (0..=16).step_by(2).collect() } else { (0..=16).chain([18, 20]).collect() };
    let sizes: Vec<usize> = logs.into_iter().map(|log| 1 << log).collect();
    let all = [RAW, SMALL, MEDIUM, LARGE];
    let curves = measure(lab, &mut table, "sizes", &all, &sizes)?;
    let latency = chart("Latency", "one way, cycles", &all, &curves, |point| point.1);
    page.figure("latency", latency.doubling_x().log_y(), "A cycle is 40 ns.");
    let bandwidth = chart("Bandwidth", "MB/s", &all, &curves, megabytes_per_second);
    page.figure("bandwidth", bandwidth.doubling_x(), "The size over the one-way latency.");

    let shortest = all.map(|class| format!("{} {:.0}", CLASSES[class], curves[class][0].1));
    page.finding(format_args!("Latency of 1 byte, in cycles: {}.", shortest.join(", ")));
    let rates = all.map(|class| megabytes_per_second(&curves[class][sizes.len() - 1]));
    let longest = all.map(|class| format!("{} {:.2}", CLASSES[class], rates[class]));
    page.finding(format_args!(
        "Bandwidth at {} KiB, in MB/s: {}.",
        sizes[sizes.len() - 1] >> 10,
        longest.join(", ")
    ));
    let wins = |class: usize| {
        let is_best =
            |&index: &usize| all[1..].iter().all(|&other| curves[class][index].1 <= curves[other][index].1);
        (0..sizes.len()).filter(is_best).map(|index| sizes[index]).collect::<Vec<_>>()
    };
    let ranges = all[1..].iter().map(|&class| match &wins(class)[..] {
        [] => format!("{} at none", CLASSES[class]),
        [only] => format!("{} at {only}", CLASSES[class]),
        [first, .., last] => format!("{} from {first} to {last}", CLASSES[class]),
    });
    page.finding(format_args!(
        "The fastest class at powers of two, in bytes: {}.",
        ranges.collect::<Vec<_>>().join(", ")
    ));
    thresholds(lab, &mut table, &mut page)?;
    errors(lab, &mut table, &mut page)?;
    against_choices(lab, &mut page)?;
    page.heading("Results");
    page.table(&table);
    Ok((table, page))
}

fn thresholds(lab: &Lab<'_>, table: &mut Table, page: &mut Page) -> Result<(), Stop> {
    page.heading("Crossovers");
    let mut found = Vec::new();
    for (classes, step, end) in SEARCHES {
        let [below, above] = classes.map(|class| CLASSES[class]);
        let (name, sizes) = (format!("{below}-{above}"), (1..end).step_by(step).collect::<Vec<_>>());
        let curves = measure(lab, table, &name, &classes, &sizes)?;
        let size = crossover(&curves[0], &curves[1]);
        table.push(row!["part" => "crossover", "class" => above, "bytes" => size]);
        page.finding(match size {
            Some(size) => format!("Crossover from {below} to {above}: {size} bytes, to within {step}."),
            None => format!("There is no crossover from {below} to {above} below {end} bytes."),
        });
        let chart =
            chart(&format!("From {below} to {above}"), "one way, cycles", &classes, &curves, |point| point.1);
        page.figure(
            &name,
            chart,
            "The crossover is the threshold that gives the least total latency over these sizes.",
        );
        found.push(size);
    }
    let Thresholds { medium, large, .. } = Thresholds::default();
    page.claim(
        "The library's default thresholds are these crossovers",
        Verdict::of_cases(
            found.into_iter().zip([medium, large]).map(|(size, default)| size == Some(default as usize)),
        ),
        format_args!("By default a message is medium from {medium} bytes, and large from {large}."),
    );
    Ok(())
}

fn errors(lab: &Lab<'_>, table: &mut Table, page: &mut Page) -> Result<(), Stop> {
    let rounds = if lab.quick { 1 } else { 4 };
    let reports = lab.map(&ERROR_RATES, |rate| {
        let noisy = ping_pong(LARGE, NOISY_BYTES)
            .set("application.iterations", rounds)
            .set("interface.timeout", 4000);
        lab.run(&noisy.fault(format_args!("kind = 'bit-errors'\nrate = {rate:e}\nsingle = true")).build()?)
    })?;
    let mut marks = Vec::new();
    for (rate, report) in ERROR_RATES.into_iter().zip(reports) {
        let point = (NOISY_BYTES, report.recorded("latency")[0]);
        table.push(row![
            "part" => "errors",
            "class" => CLASSES[LARGE],
            "bytes" => NOISY_BYTES,
            "latency" => point.1,
            "megabytes_per_second" => megabytes_per_second(&point),
            "error_rate" => rate,
            "retransmissions" => report.recorded("retransmissions").iter().sum::<f64>(),
        ]);
        marks.push((rate * 1e6, megabytes_per_second(&point)));
    }
    page.heading("Retransmission");
    let listed =
        ERROR_RATES.iter().zip(&marks).map(|(rate, (_, bandwidth))| format!("{bandwidth:.2} at {rate:e}"));
    page.finding(format_args!(
        "Large messages of 16 KiB arrive whole under bit errors. MB/s, at each rate for a bit on a link: {}.",
        listed.collect::<Vec<_>>().join(", ")
    ));
    let chart = Chart::new("Bandwidth under bit errors", "errors in a million bits, on each link", "MB/s");
    let series = Series::new("large, 16 KiB", marks).colour(LARGE);
    page.figure("errors", chart.log_x().with([series]), "One seed, and a time-out of 4,000 cycles.");
    Ok(())
}

fn against_choices(lab: &Lab<'_>, page: &mut Page) -> Result<(), Stop> {
    const LONG: usize = 64 << 10;
    let (others, coarseness) = if lab.quick { (&CHOICES[..1], 7) } else { (&CHOICES[..], 1) };
    let trials = Trials::run(others, |choice| {
        let search = |(classes, step, end): ([usize; 2], usize, usize)| {
            let curves =
                curves(lab, choice, &classes, &(1..end).step_by(step * coarseness).collect::<Vec<_>>())?;
            Ok::<_, Stop>(crossover(&curves[0], &curves[1]))
        };
        let long = curves(lab, choice, &[RAW, LARGE], &[LONG])?;
        Ok(([search(SEARCHES[0])?, search(SEARCHES[1])?], [long[0][0], long[1][0]]))
    })?;
    let steps = SEARCHES.map(|(_, step, _)| step * coarseness);
    choices::introduce(
        page,
        format_args!("Crossovers are sought in steps of {} and {} bytes.", steps[0], steps[1]),
    );
    let figures = |[medium, large]: [Option<usize>; 2]| row!["medium from" => medium, "large from" => large];
    trials.judge(page, "Are small, medium and large each the fastest in turn?", |&(found, _)| {
        (
            yes_or_no(matches!(found, [Some(medium), Some(large)] if 1 < medium && medium < large)),
            figures(found),
        )
    });
    let question = format!("In steps of {} and {} bytes, where are the crossovers?", steps[0], steps[1]);
    trials.judge(page, question, |&(found, _)| {
        let [medium, large] = found.map(choices::listed);
        (format!("{medium} and {large}"), figures(found))
    });
    trials.judge(page, "Do large messages of 64 KiB have 95% of raw DMA's bandwidth?", |(_, long)| {
        let [raw, large] = long.each_ref().map(megabytes_per_second);
        (yes_or_no(large >= 0.95 * raw), row!["raw, MB/s" => raw, "large, MB/s" => large])
    });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crossover_passes_over_a_small_early_win() {
        let curve = |latencies: [f64; 5]| (1..).zip(latencies).collect::<Curve>();
        let flat = curve([10.0; 5]);
        assert_eq!(crossover(&curve([1.0, 11.0, 5.0, 20.0, 30.0]), &flat), Some(4));
        assert_eq!(crossover(&curve([9.0; 5]), &flat), None);
    }
}
