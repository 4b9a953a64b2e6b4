//! The seccomp allow-list: computing, threads, and the descriptors that are open already.
//!
//! Any other call fails with `ENOSYS`. Libraries then fall back from `clone3` and `openat2`, whose
//! arguments no filter can read, to `clone` and `openat`.

use std::{collections::BTreeMap, env::consts::ARCH, process};

use anyhow::Result;
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

const WITH_ANY_ARGUMENTS: &[c_long] = &[
    // Open descriptors.
    SYS_read,
    SYS_readv,
    SYS_pread64,
    SYS_write,
    SYS_writev,
    SYS_lseek,
    SYS_fstat,
    SYS_close,
    // Memory.
    SYS_brk,
    SYS_mmap,
    SYS_mremap,
    SYS_mprotect,
    SYS_munmap,
    SYS_membarrier,
    SYS_memfd_create,
    // Threads and time.
    SYS_futex,
    SYS_rseq,
    SYS_set_robust_list,
    SYS_sched_yield,
    SYS_sched_getaffinity,
    SYS_clock_gettime,
    SYS_clock_nanosleep,
    SYS_nanosleep,
    SYS_restart_syscall,
    // A guest's traps arrive as signals.
    SYS_rt_sigaction,
    SYS_rt_sigprocmask,
    SYS_rt_sigreturn,
    SYS_sigaltstack,
    // The process itself.
    SYS_getpid,
    SYS_gettid,
    SYS_getrandom,
    SYS_getrusage,
    SYS_exit,
    SYS_exit_group,
    // The C library and Rust use these in place of `fstat`.
    SYS_newfstatat,
    SYS_statx,
];

/// Finds the pages that a case dirtied.
const PAGEMAP_SCAN: u32 = 0xc060_6610;

pub fn restrict(opens_files: bool) -> Result<()> {
    let rule = |argument, test, value: c_int| -> Result<SeccompRule> {
        let (width, value) = (SeccompCmpArgLen::Dword, u64::from(value.cast_unsigned()));
        let condition = SeccompCondition::new(argument, width, test, value)?;
        Ok(SeccompRule::new(vec![condition])?)
    };
    let one_of = |argument, values: &[c_int]| -> Result<Vec<SeccompRule>> {
        let equal = |value: &c_int| rule(argument, SeccompCmpOp::Eq, *value);
        values.iter().map(equal).collect()
    };
    let masked = |argument, mask: c_int, value| -> Result<Vec<SeccompRule>> {
        let test = SeccompCmpOp::MaskedEq(mask.cast_unsigned().into());
        Ok(vec![rule(argument, test, value)?])
    };
    let mut allowed = BTreeMap::from_iter(WITH_ANY_ARGUMENTS.iter().map(|call| (*call, vec![])));
    // `F_SETOWN` would aim signals at another process.
    let on_descriptors = [F_GETFD, F_SETFD, F_GETFL, F_DUPFD_CLOEXEC, F_ADD_SEALS];
    let on_itself = [PR_SET_NAME, PR_SET_VMA, PR_GET_NO_NEW_PRIVS];
    let below_poison = rule(2, SeccompCmpOp::Lt, MADV_HWPOISON)?;
    allowed.extend([
        (SYS_clone, masked(0, CLONE_THREAD, CLONE_THREAD)?),
        // For `abort`.
        (SYS_tgkill, one_of(0, &[process::id().cast_signed()])?),
        (SYS_fcntl, one_of(1, &on_descriptors)?),
        (SYS_prctl, one_of(0, &on_itself)?),
        (SYS_ioctl, one_of(1, &[PAGEMAP_SCAN.cast_signed()])?),
        (SYS_madvise, vec![below_poison]),
    ]);
    if opens_files {
        let changes = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;
        allowed.extend([
            (SYS_openat, masked(2, changes, 0)?),
            // musl prefers it.
            #[cfg(target_arch = "x86_64")]
            (SYS_open, masked(1, changes, 0)?),
            (SYS_getdents64, vec![]),
            (SYS_readlinkat, vec![]),
            (SYS_faccessat, vec![]),
            (SYS_faccessat2, vec![]),
        ]);
    }
    let refusal = SeccompAction::Errno(ENOSYS.cast_unsigned());
    let filter = SeccompFilter::new(allowed, refusal, SeccompAction::Allow, ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
