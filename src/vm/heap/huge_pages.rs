//! Decides, segment by segment, whether a huge page is worth asking for.
//!
//! A huge page usually takes a tenth of the time of 512 small ones to get, and makes every later access faster. But
//! a virtual machine tends to give its free huge pages back to its host, and then a new one takes many times as long.
//! So each segment is filled at once and timed. After a slow huge page, the next few segments start as small pages,
//! which Linux joins into huge ones in the background.

use std::time::Duration;

/// What a huge page is worth, in faster accesses during the seconds after it is filled.
const WORTH: Duration = Duration::from_millis(3);
/// How many segments start as small pages before a huge one is tried again.
const SMALL_IN_A_ROW: u8 = 15;

pub struct Policy {
    /// How long the last segment of small pages took to fill.
    small_cost: Duration,
    small_left: u8,
}

impl Policy {
    pub fn new() -> Self {
        Self { small_cost: Duration::from_millis(1), small_left: 0 }
    }

    /// Calls `fill`, which gets whether to ask for a huge page and returns how long it took.
    pub fn fill_with(&mut self, fill: impl FnOnce(bool) -> Duration) {
        if self.small_left > 0 {
            self.small_left -= 1;
            self.small_cost = fill(false);
        } else if fill(true) > self.small_cost + WORTH {
            self.small_left = SMALL_IN_A_ROW;
        }
    }
}
