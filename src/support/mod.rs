//! What two features share.

pub mod compile;
pub mod deep_copy;
pub mod names;
pub mod runtime;
