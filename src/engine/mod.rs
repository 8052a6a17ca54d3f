//! The native half of the engines. `init.lua` says what each function means.

mod direct;

pub use direct::add_functions;
