//! Reports. Each is made from a results document alone, and keeps hostile text inert.

mod attack;
pub mod case;
mod change;
pub mod comparison;
pub mod formats;
mod glossary;
mod guard;
mod leaderboard;
mod markdown;
pub mod outline;
pub mod run;
pub mod screen;
mod suite;
mod terminal;
mod verdict;
mod violations;
