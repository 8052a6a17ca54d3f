//! The native part of `fastclass.heap`. The allocator itself is in `vm/heap`.

pub mod init;
