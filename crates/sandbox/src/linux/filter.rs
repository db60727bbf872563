//! The system calls that a program may not make. They fail as on a kernel that lacks them, which
//! libraries are prepared for.

use std::collections::BTreeMap;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

const REFUSED: &[libc::c_long] = &[
    // A new user namespace could mount file systems without a limit. A filter cannot read the flags
    // of clone3, and C libraries fall back on clone.
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_clone3,
    // These hold memory that belongs to no process, where it would not be counted.
    libc::SYS_memfd_create,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    // These could take over the sandbox's first process.
    libc::SYS_ptrace,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
    // Namespaces do not divide key rings or the kernel's log.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    libc::SYS_syslog,
    // Large parts of the kernel that scoring does not need.
    libc::SYS_bpf,
    libc::SYS_io_uring_setup,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
];

/// The socket families that a network namespace encloses. Others, such as the one that leads to a
/// virtual machine's host, would reach past it.
const ENCLOSED_FAMILIES: [libc::c_int; 4] = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];

/// On x86-64, each call has a second number with this bit set.
const X32: i64 = 0x4000_0000;

/// The filter, as bubblewrap reads it.
#[allow(clippy::unnecessary_cast, reason = "a call's number is narrower on 32-bit systems")]
pub(super) fn compile() -> Result<Vec<u8>, BackendError> {
    let first_argument = |comparison, value: libc::c_int| {
        SeccompCondition::new(0, SeccompCmpArgLen::Dword, comparison, value as u64)
    };
    let new_user = first_argument(SeccompCmpOp::MaskedEq(libc::CLONE_NEWUSER as u64), libc::CLONE_NEWUSER)?;
    let other_family = ENCLOSED_FAMILIES.iter().map(|&family| first_argument(SeccompCmpOp::Ne, family));
    let conditional = [
        (libc::SYS_clone, vec![SeccompRule::new(vec![new_user])?]),
        (libc::SYS_socket, vec![SeccompRule::new(other_family.collect::<Result<_, _>>()?)?]),
    ];

    let mut rules = BTreeMap::new();
    for (call, conditions) in REFUSED.iter().map(|&call| (call, Vec::new())).chain(conditional) {
        rules.insert(call as i64 | X32, Vec::new());
        rules.insert(call as i64, conditions);
    }
    let refusal = SeccompAction::Errno(libc::ENOSYS as u32);
    let filter =
        SeccompFilter::new(rules, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?;

    let mut bytes = Vec::new();
    for instruction in BpfProgram::try_from(filter)? {
        bytes.extend(instruction.code.to_ne_bytes());
        bytes.extend([instruction.jt, instruction.jf]);
        bytes.extend(instruction.k.to_ne_bytes());
    }
    Ok(bytes)
}
