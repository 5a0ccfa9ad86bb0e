//! The command, as a user runs it.

mod commands;
mod demo;
mod forms;
mod pitfalls;
mod refusals;
mod saved;
mod support;
mod tutorial;
