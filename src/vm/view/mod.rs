//! The VM's own structures, read and written in place.
//!
//! Every view was reached from the running function's frame by following tags, so it is a live
//! object of the right type. It stays so because no view outlives its borrow of the [`Stack`].
//! Stores that would need the collector's barrier are refused.

mod copy;
mod frame;
mod prefetch;
mod table;
mod value;

pub use copy::Contents;
pub use frame::{Direct, DirectNative, Frame};
pub use prefetch::CAN_PREFETCH;
pub use table::{Event, Name, Table};
pub use value::Value;

use super::Stack;
use super::layout::{Layout, Link, Payload, Pointer, Vm};
use std::marker::PhantomData;

/// An address inside a live object of the VM.
#[derive(Clone, Copy, PartialEq)]
struct Place<'a>(Pointer, PhantomData<&'a Stack>);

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
