//! Keeps a server's resident memory near what it uses.

/// glibc maps a large block by itself, and gives it back to the system when it is freed. But each time that happens it
/// raises its idea of "large", up to 32 MiB, and from then on boards and checkpoints stay resident after their matches
/// end. Fixing the threshold at its starting value stops that. docs/performance.md has the gain and the cost.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "glibc has no other way to be told, short of an environment variable")]
pub fn give_freed_blocks_back() {
    const THRESHOLD_BYTES: libc::c_int = 128 * 1024;
    // The operator's own choice stands.
    if std::env::var_os("MALLOC_MMAP_THRESHOLD_").is_some() {
        return;
    }
    // SAFETY: `mallopt` takes two integers and no pointer, and this one only changes where later blocks come from. It
    // is called before the runtime starts, so no other thread is allocating.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, THRESHOLD_BYTES) };
}

/// Other allocators need no telling.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn give_freed_blocks_back() {}
