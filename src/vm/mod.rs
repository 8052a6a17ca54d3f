//! The unsafe core: everything that calls the VM or touches its memory.
//!
//! The rest of the crate is safe Rust on top of it. The types enforce what they can, and callers
//! inside the crate meet the numbered obligations below. `make stress` checks those on hosts built
//! with `LUA_USE_APICHECK` and AddressSanitizer.
//!
//! 1. A [`Stack`] is the state that the VM passed to the running native function. Only the VM
//!    makes one.
//! 2. An index names a value on the stack, a method finds the operands that its `Stack:` line
//!    lists, and a function uses at most `LUA_MINSTACK` (20) slots above its arguments.
//! 3. A [`Table`] is used only while its slot still holds that table.
//! 4. Nothing with `Drop` lives across a call that can raise, since PUC Lua skips destructors,
//!    and nothing panics.
//! 5. [`Stack::frame`] is called only once [`self_check::passes`], and a frame is asked only for
//!    upvalues that the running closure has.
//! 6. No pointer into the VM outlives a call that can allocate. Views borrow the [`Stack`], and
//!    such calls need it mutably, so the compiler checks this one.

mod debug;
pub mod host;
mod layout;
mod scratch;
#[deny(unsafe_code)]
pub mod self_check;
mod stack;
pub mod view;

pub use stack::{Kind, Native, Results, Stack, Table, upvalue};

#[cfg(api51)]
type Vm = layout::Lua51;
#[cfg(feature = "lua52")]
type Vm = layout::Lua52;
#[cfg(feature = "lua53")]
type Vm = layout::Lua53;
#[cfg(feature = "lua54")]
type Vm = layout::Lua54;
#[cfg(feature = "lua55")]
type Vm = layout::Lua55;
