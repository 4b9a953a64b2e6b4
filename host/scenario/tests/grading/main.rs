//! The scenario engine and the `config` suite, with scripted assistants in place of guests.

mod cheats;
mod config;
mod extending;
mod format;
mod honest;
mod mocks;
mod own_tools;
mod play;
mod replies;
mod scratch;
mod support;
mod twins;
