//! The options that several commands share.

mod columns;
mod index;
mod loading;
mod model;
mod queries;
mod reading;
mod saving;

use std::fmt::Display;
use std::str::FromStr;

use knn::{BuiltinMetric, Scaling};

pub(crate) use columns::ColumnArgs;
pub(crate) use index::IndexArgs;
pub(crate) use loading::LoadArgs;
pub(crate) use model::ModelArgs;
pub(crate) use queries::{QueryArgs, ids};
pub(crate) use reading::ReadArgs;
pub(crate) use saving::SaveArgs;

/// A value, or `auto` to have it chosen.
#[derive(Clone)]
struct Auto<T>(Option<T>);

fn auto_or<T, E>(text: &str, parse: impl Fn(&str) -> Result<T, E>) -> Result<Auto<T>, E> {
    if text.eq_ignore_ascii_case("auto") { Ok(Auto(None)) } else { parse(text).map(Some).map(Auto) }
}

impl<T: FromStr> FromStr for Auto<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        auto_or(text, str::parse)
    }
}

/// The one of `choices` that displays as `text`.
fn named<T: Display, const N: usize>(text: &str, choices: [T; N]) -> Result<T, String> {
    let names = choices.each_ref().map(T::to_string).join(", ");
    let found = choices.into_iter().find(|choice| choice.to_string().eq_ignore_ascii_case(text));
    found.ok_or(format!("the choices are {names}"))
}

fn scaling(text: &str) -> Result<Scaling, String> {
    named(text, Scaling::ALL)
}

/// The help for `--metric`: every metric, and then any `other` choices.
fn metric_help(other: &[&str]) -> String {
    let mut names: Vec<_> = BuiltinMetric::PLAIN.iter().map(BuiltinMetric::name).collect();
    let haversine = "haversine (latitude and longitude in degrees, kilometres out)";
    names.extend(["minkowski:P", "mahalanobis", haversine].iter().chain(other));
    let last = names.pop().unwrap_or_default();
    format!("{} or {last}", names.join(", "))
}
