//! The command, as a user runs it.

mod commands;
mod demo;
mod files;
mod forms;
#[cfg(target_os = "linux")]
mod memory;
mod pitfalls;
mod refusals;
mod rows;
mod saved;
mod support;
mod tutorial;
