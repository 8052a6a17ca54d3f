//! The sizes to which blocks are rounded up.
//!
//! The steps widen as blocks grow, so that rounding wastes at most an eighth of a large block, and a small state opens
//! few pages. The hash parts of Lua's tables fit these sizes exactly, or on Lua 5.5 nearly.

use super::system::sanitizer::GUARD_BYTES;

/// Enough for a table of 32 nodes on any Lua.
pub const MAX_BYTES: usize = 1280;
/// The alignment of every block. It is `malloc`'s, which C modules rely on.
pub const ALIGNMENT: usize = 16;

/// The last class is needed only for the sanitizer's guard bytes.
pub const COUNT: usize = 35;

pub const BLOCK_BYTES: [usize; COUNT] = {
    let (mut sizes, mut class) = ([ALIGNMENT; COUNT], 1);
    while class < COUNT {
        let step = 1 << (sizes[class - 1].ilog2() - 3);
        sizes[class] = sizes[class - 1] + if step > ALIGNMENT { step } else { ALIGNMENT };
        class += 1;
    }
    sizes
};

/// By the number of times that a size holds the alignment.
static CLASSES: [u8; (MAX_BYTES + GUARD_BYTES) / ALIGNMENT + 1] = {
    let (mut classes, mut units, mut class) = ([0; (MAX_BYTES + GUARD_BYTES) / ALIGNMENT + 1], 0, 0);
    while units < classes.len() {
        if BLOCK_BYTES[class] < units * ALIGNMENT {
            class += 1;
        }
        classes[units] = class as u8;
        units += 1;
    }
    classes
};

/// `None` for a size that is not from 1 to [`MAX_BYTES`].
#[inline(always)]
pub fn of(bytes: usize) -> Option<usize> {
    if !(1..=MAX_BYTES).contains(&bytes) {
        return None;
    }
    Some(usize::from(CLASSES[(bytes + GUARD_BYTES).div_ceil(ALIGNMENT)]).min(COUNT - 1))
}
