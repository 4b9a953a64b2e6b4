//! The one way to start a child that touches untrusted bytes: this program again, in another role.
//!
//! A child gets an empty environment, limits, walls and a socket, and dies with its parent. The
//! parent bounds each frame that it reads, and keeps the child's stderr for the error.
//! The one other kind of child is the [`Program`] of `--command`.

mod child;
mod confinement;
pub mod frame;
mod launcher;
mod parent;
mod program;

pub use child::{Child, Lost};
pub use confinement::{available_walls, require_confinement};
pub use launcher::{Caps, Launcher};
pub use parent::Parent;
pub use program::{Allowance, NoLine, Program, Running};

use crate::base::named_enum;

/// The first argument of a child. The second is its role.
const COMMAND: &str = "internal-child";

named_enum! {
    ChildRole {
        Worker = "worker",
        Compiler = "compiler",
        Parquet = "parquet",
        /// Only says which walls it could raise.
        Idle = "idle",
    }
}

impl ChildRole {
    /// A worker calls [`Parent::confine`] once it knows its files. The others are confined from the start.
    fn confines_itself(self) -> bool {
        self == Self::Worker
    }
}
