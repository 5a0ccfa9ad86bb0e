//! Prints which index wins each case, and draws where each wins.

mod chart;
mod timing;

use std::path::Path;

use anyhow::Result;
use knn_benches::{AnyCase, Setting, user_cases};
use timing::Outcome;

fn main() -> Result<()> {
    println!("Build plus batch query, in milliseconds, with {}.\n", knn::instruction_set()?);
    print_header();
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
    let mut worst: Vec<_> = outcomes.iter().map(|(_, outcome)| outcome).collect();
    worst.sort_by(|a, b| b.auto_over_best().total_cmp(&a.auto_over_best()));
    let median = worst[worst.len() / 2].auto_over_best();
    println!(
        "\nOver all {} cases, the median of auto / best is {median:.2}. The worst:\n",
        worst.len()
    );
    print_header();
    worst.into_iter().take(5).for_each(print_row);

    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("winners.svg");
    chart::draw(&path, &outcomes[..Setting::grid().count()])?;
    println!("\nThe chart is in {}", path.display());
    Ok(())
}

fn print_header() {
    println!("| Case | brute | kd | ball | auto | auto picks | auto / best |");
    println!("| --- | ---: | ---: | ---: | ---: | --- | ---: |");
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
