//! The command and the library, as users meet them. One binary keeps linking quick.

mod categorise;
mod compare;
mod context;
mod contrasts;
mod corefud;
mod corpora;
mod curve;
mod data;
mod entail;
mod faults;
mod japanese;
mod languages;
mod layers;
mod library;
#[cfg(unix)]
mod manual;
mod output;
mod overview;
mod own_resolver;
mod own_task;
mod reports;
mod resolve;
mod retrieve;
mod runaway;
mod russian;
mod saved_files;
mod score;
mod study;
mod summarise;
mod support;
mod tables;
mod task_files;
mod terms;
mod training_text;
mod usage;
