//! The native part of `fastclass.tracking`.

pub mod names {
    pub mod chunks;
}

pub mod search {
    pub mod references;
}
