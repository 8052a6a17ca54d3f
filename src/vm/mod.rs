//! All the unsafe code: whatever calls the VM or touches its memory. It knows nothing of classes.
//!
//! The rest of the crate is safe Rust on top of this module, and cannot misuse it:
//!
//! - [`Stack`] wraps the C API. It checks each index, operand and push, and raises a Lua error for a bad one.
//! - [`view`] reads and writes the VM's structures in place. It needs a [`self_check::Verified`], which only a
//!   passed self-check makes. Views borrow the stack, so none outlives a call that can run the collector.
//!
//! One rule is left to callers, as no type can express it: hold nothing with `Drop` across a call that can raise,
//! because stock Lua raises with `longjmp`, which skips destructors.

mod debug;
mod heap;
pub mod host;
mod layout;
#[cfg(rust_host)]
pub mod mlua_host;
mod scratch;
pub mod self_check;
mod stack;
pub mod view;

pub use heap::Asker;
use layout::Vm;
pub use stack::{Access, Index, Kind, REGISTRY, Results, Stack, upvalue};

/// For `ensure(condition)?`, in a function that returns `None` where it cannot go on.
#[inline(always)]
pub fn ensure(condition: bool) -> Option<()> {
    if condition { Some(()) } else { None }
}
