pub mod removal;
pub mod roster;
