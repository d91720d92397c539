//! External resolvers: `file:PATH` reads the chains that one wrote, and `cmd:COMMAND` runs one.

mod align;
pub(super) mod command;
mod content;
pub(super) mod file;
mod session;
