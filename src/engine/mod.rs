//! The native engines. `init.lua` says what each of their functions means.

mod api;
mod direct;
mod init;

pub use init::add_functions;

/// The items of a shape. Some are Lua's alone.
#[allow(dead_code)]
mod shape {
    include!(concat!(env!("OUT_DIR"), "/shape.rs"));
}

use crate::support::names::{Name, OWN};
use crate::vm::{Results, Stack};

const OBJECT: i32 = 1;
const KEY: i32 = 2;
const VALUE: i32 = 3;

/// A slot is `{ value, setter }`.
const SLOT_VALUE: i32 = 1;
const SLOT_SETTER: i32 = 2;

/// A chain of `_base` this long is taken for a cycle.
const MAX_BASES: usize = 1_000_000;

/// In the older generation each class has an `is_a` of its own, so it has as few upvalues as can be.
const IS_A_UPVALUES: usize = Name::Eq as usize + 1;

/// The arguments of `allocate`.
const PROPS: i32 = 1;
const SHAPE: i32 = 2;
const METATABLE: i32 = 3;

/// Its own upvalues, which are the arguments of `allocator` after the first, and then the text "pairs".
const OBSERVER: usize = OWN;
const GLOBALS: usize = OWN + 1;
const BUILTIN_PAIRS: usize = OWN + 2;
const EXTRA_SETTER: usize = OWN + 3;
const PAIRS_NAME: usize = OWN + 4;
const ALLOCATE_UPVALUES: usize = OWN + 5;

/// The items of a record.
const INSTANCES: i32 = 1;
const LABEL: i32 = 2;

/// Stack: anything -> no results
extern "C-unwind" fn return_nothing(_: Stack) -> Results {
    0
}
