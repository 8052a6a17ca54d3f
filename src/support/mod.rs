//! What two features share.

pub mod deep_copy;
pub mod host;
pub mod names;
