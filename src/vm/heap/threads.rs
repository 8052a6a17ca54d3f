//! Which thread is running, a way to hear of its end, and a memory barrier for all threads.

use std::ffi::c_void;
use std::ptr;
use std::sync::OnceLock;

/// Called on a thread as it ends.
pub type OnExit = unsafe extern "system" fn(*mut c_void);

/// A number that no other running thread has. It is never below 4.
#[cfg(unix)]
#[inline(always)]
pub fn current() -> usize {
    // SAFETY: it has no requirements.
    unsafe { libc::pthread_self() as usize }
}

/// Has this thread call `on_exit` as it ends, and returns whether it will. Every call must pass the same function.
/// Rust's `thread_local!` could do this too, but aborts if memory has run out.
#[cfg(unix)]
pub fn call_at_exit(on_exit: OnExit) -> bool {
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    // SAFETY: on Unix the "system" ABI is C's. The key's value is only a mark, which must not be null.
    unsafe {
        let key = KEY.get_or_init(|| {
            let mut key = 0;
            let destructor = std::mem::transmute::<OnExit, unsafe extern "C" fn(*mut c_void)>(on_exit);
            (libc::pthread_key_create(&mut key, Some(destructor)) == 0).then_some(key)
        });
        key.is_some_and(|key| libc::pthread_setspecific(key, ptr::dangling()) == 0)
    }
}

#[cfg(windows)]
#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn GetCurrentThreadId() -> u32;
    safe fn FlushProcessWriteBuffers();
    fn FlsAlloc(callback: OnExit) -> u32;
    fn FlsSetValue(key: u32, value: *const c_void) -> i32;
}

#[cfg(windows)]
#[inline(always)]
pub fn current() -> usize {
    GetCurrentThreadId() as usize
}

#[cfg(windows)]
pub fn call_at_exit(on_exit: OnExit) -> bool {
    static KEY: OnceLock<u32> = OnceLock::new();
    // SAFETY: the key's value is only a mark, which must not be null. Setting it fails if there is no key.
    unsafe { FlsSetValue(*KEY.get_or_init(|| FlsAlloc(on_exit)), ptr::dangling()) != 0 }
}

/// Has every thread of the process run a memory barrier, and returns whether the system could.
pub fn run_barrier_on_all() -> bool {
    #[cfg(target_os = "linux")]
    {
        let commands =
            [libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED];
        // SAFETY: neither command reads or writes memory.
        commands.into_iter().all(|command| unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) } == 0)
    }
    #[cfg(not(target_os = "linux"))]
    {
        #[cfg(windows)]
        FlushProcessWriteBuffers();
        cfg!(windows)
    }
}
