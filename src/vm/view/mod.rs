//! The VM's own structures, read and written in place.
//!
//! A view is a pointer to a live object of a known type. It is live because it was reached from the running
//! function's [`Frame`] by following tagged values. It stays live because it borrows the stack, and any call that
//! can run the collector needs the stack mutably. A store that would need the collector's barrier is refused, and
//! the caller then uses the API.

mod copy;
mod frame;
mod new_nodes;
mod prefetch;
mod spare_nodes;
mod table;
mod value;

pub use copy::Contents;
pub use frame::{Direct, DirectNative, Frame};
pub use prefetch::CAN_PREFETCH;
pub use table::{Event, Name, Table};
pub use value::Value;

use super::layout::{Layout, Link, Payload, Pointer, Vm};
use std::marker::PhantomData;

/// An address inside a live object of the VM.
#[derive(Clone, Copy, PartialEq)]
struct Place<'a>(Pointer, PhantomData<&'a ()>);

impl Place<'_> {
    #[inline(always)]
    fn new(address: Pointer) -> Self {
        Self(address, PhantomData)
    }

    #[inline(always)]
    fn at(self, offset: usize) -> Self {
        Self::new(self.0.wrapping_add(offset))
    }

    #[inline(always)]
    fn read<T>(self) -> T {
        // SAFETY: the layout says that a `T` is here, as the self-check confirmed, in a live object.
        unsafe { self.0.cast::<T>().read() }
    }

    #[inline(always)]
    fn write<T>(self, value: T) {
        // SAFETY: as for `read`; and the VM is not running, so nothing else is using the place.
        unsafe { self.0.cast::<T>().write(value) }
    }

    #[inline(always)]
    fn follow(self, offset: usize) -> Self {
        Self::new(self.at(offset).read())
    }
}
