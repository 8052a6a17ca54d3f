//! `src/vm` as a library, so that tests can link it with a Lua.
//!
//! A view can be used until the stack is next borrowed mutably:
//!
//! ```
//! use fastclass_vm_tests::vm::view::Direct;
//! fn read(mut lua: Direct<0>) {
//!     lua.push_table(0, 0);
//!     let table = lua.frame().get(1).table().unwrap();
//!     table.node_count();
//! }
//! ```
//!
//! After a call that can run the collector the view is stale, and using it does not compile:
//!
//! ```compile_fail,E0502
//! use fastclass_vm_tests::vm::view::Direct;
//! fn read(mut lua: Direct<0>) {
//!     let table = lua.frame().get(1).table().unwrap();
//!     lua.push_table(0, 0);
//!     table.node_count();
//! }
//! ```
//!
//! Nor can a stack be kept beyond its call:
//!
//! ```compile_fail,E0521
//! use fastclass_vm_tests::vm::Stack;
//! fn keep(lua: Stack) -> Box<dyn FnOnce() -> i32> {
//!     fn boxed(lua: Stack<'static>) -> Box<dyn FnOnce() -> i32> {
//!         Box::new(move || lua.top())
//!     }
//!     boxed(lua)
//! }
//! ```

// `src/vm` calls the bindings `mlua::ffi`.
extern crate self as mlua;
pub use mlua_sys as ffi;

#[path = "../../src/vm/mod.rs"]
pub mod vm;
