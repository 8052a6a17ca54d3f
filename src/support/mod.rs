//! What two features share.

pub mod compile;
pub mod deep_copy;
pub mod fast_path;
pub mod metatables;
pub mod runtime;
