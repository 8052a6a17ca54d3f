//! The native part of `fastclass.tracking`.

pub mod search {
    pub mod references;
}
