//! Prints which index wins each case, and draws where each wins.

mod chart;
mod timing;

use std::path::Path;

use anyhow::Result;
use knn_benches::{AnyCase, Setting, user_cases};
use timing::Outcome;

fn main() -> Result<()> {
    println!("Build plus batch query, in milliseconds, with {}.\n", knn::instruction_set()?);
    println!("| Case | brute | kd | ball | auto | auto picks | auto / best |");
    println!("| --- | ---: | ---: | ---: | ---: | --- | ---: |");
    if let Some(cases) = user_cases()? {
        for case in cases {
            let outcome = match &case {
                AnyCase::F32(case) => timing::compare(case),
                AnyCase::F64(case) => timing::compare(case),
            };
            outcome.map_or_else(
                |error| eprintln!("skipping {error:#}"),
                |outcome| print_row(&outcome),
            );
        }
        return Ok(());
    }

    // The chart shows the grid. The table shows one size of it, and the variations.
    let mut outcomes = Vec::new();
    for setting in Setting::grid().chain(Setting::variations()) {
        let outcome = timing::compare(&setting.case::<f32>()?)?;
        let usual = Setting::default();
        if (setting.shape, setting.size) == (usual.shape, usual.size) {
            print_row(&outcome);
        }
        outcomes.push((setting, outcome));
    }
    let mut ratios: Vec<_> =
        outcomes.iter().map(|(_, outcome)| (outcome.auto_over_best(), &outcome.name)).collect();
    ratios.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!(
        "\nOver all {} cases, auto / best has the median {:.2}. The worst:",
        ratios.len(),
        ratios[ratios.len() / 2].0
    );
    ratios.iter().take(3).for_each(|(ratio, name)| println!("  {ratio:.2}  {name}"));

    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("winners.svg");
    chart::draw(&path, &outcomes[..Setting::grid().count()])?;
    println!("\nThe chart is in {}", path.display());
    Ok(())
}

fn print_row(outcome: &Outcome) {
    let cell = |seconds: f64| format!("{:.2}", seconds * 1e3);
    let indexes: Vec<_> = outcome.indexes.iter().map(|&(_, seconds)| cell(seconds)).collect();
    let Outcome { name, auto: (choice, auto), .. } = outcome;
    println!(
        "| {name} | {} | {} | {choice} | {:.2} |",
        indexes.join(" | "),
        cell(*auto),
        outcome.auto_over_best()
    );
}
