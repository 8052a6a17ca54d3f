//! The unsafe core: everything that calls the VM or touches its memory. It knows nothing of classes.
//!
//! The rest of the crate is safe Rust on top of it. Types enforce that:
//!
//! - a [`Stack`] is the state that the VM passed to the running native function;
//! - memory is viewed only after the self-check, which alone makes a [`self_check::Verified`];
//! - a view reaches no value or upvalue that the running function lacks;
//! - no view outlives a call that can allocate, as views borrow the stack.
//!
//! These obligations remain with the callers. Types would cost a test at each call, so the hosts of
//! `make stress` check the first two, with `LUA_USE_APICHECK` and this crate's debug assertions.
//!
//! 1. An index given to the API names a value, a method finds the operands that its `Stack:` line
//!    lists, and a function uses at most `LUA_MINSTACK` (20) slots above its arguments.
//! 2. A [`Table`] is used only while its slot still holds a table.
//! 3. Nothing with `Drop` lives across a call that can raise, since PUC Lua skips destructors, and
//!    nothing panics. A breach of the first is a leak, which those hosts report too.

mod debug;
mod heap;
pub mod host;
mod layout;
mod scratch;
#[deny(unsafe_code)]
pub mod self_check;
mod stack;
pub mod view;

use layout::Vm;
pub use stack::{Kind, Native, Results, Stack, Table, upvalue};
