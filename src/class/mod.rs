//! The native part of `Class`, apart from the engine.

pub mod origin;
