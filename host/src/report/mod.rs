//! Reports. Each is made from a results document alone, and keeps hostile text inert.

mod attack;
pub mod case;
pub mod comparison;
pub mod corpus;
pub mod formats;
mod glossary;
mod guard;
pub mod inspection;
mod leaderboard;
mod markdown;
pub mod outline;
pub mod run;
pub mod screen;
mod suite;
mod terminal;
mod verdict;
